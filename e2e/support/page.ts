import { composer, expect, region } from "./playwright.ts";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** The timeline's items of one type: user, agent, thought, plan, tool or notice. */
export const items = (page, type) => region(page, "timeline").locator(`[data-item="${type}"]`);

/** Opens the work of the last finished turn that has any. */
export const unfold = (page) => page.locator("[data-fold]").last().click();

export const approval = (page) => page.getByRole("region", { name: "Approval needed" });

export const offlineBanner = (page) => page.getByText("Offline. Reconnecting…");

export async function chooseFromMenu(page, menu, action) {
  // In the sidebar, a row's buttons have no width until the row is pointed at.
  await button(page, menu).locator("../..").hover();
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: action }).click();
}

/** Waits for the dialog to close. Until then its action is not done, and all that is behind it counts as hidden. */
export async function confirm(page, action) {
  await button(page.getByRole("dialog"), action).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Pastes text, or with none a PNG named shot.png, into the composer. */
export function paste(page, text) {
  return composer(page).evaluate(async (field, pasted) => {
    const clipboardData = new DataTransfer();
    if (pasted) clipboardData.setData("text/plain", pasted);
    else {
      const canvas = new OffscreenCanvas(8, 8);
      canvas.getContext("2d").fillRect(0, 0, 4, 8);
      clipboardData.items.add(new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" }));
    }
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

export function attach(page, name, content) {
  const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
  return region(page, "composer").locator("input[type=file]").setInputFiles(file);
}

/** Drops a real file or folder as a file manager would, and at the worst moment: as it crosses into `target`. */
export async function dropOnPage(page, path, target = page.getByRole("main")) {
  const { x, y, width, height } = await target.boundingBox();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  const drag = (type, at) => session.send("Input.dispatchDragEvent", { type, ...at, data });
  for (const type of ["dragEnter", "dragOver"]) await drag(type, { x: 1, y: 1 });
  await drag("drop", { x: x + width / 2, y: y + height / 2 });
  await session.detach();
}

/** Another tab of the same browser, at the same address. */
export async function secondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await expect(tab.getByRole("main")).toBeVisible();
  return tab;
}
