import { expect, region } from "./playwright.ts";

export const drawer = (page) => region(page, "terminal");
export const panel = (page) => region(page, "right-panel");
export const agentArea = (page) => page.getByRole("region", { name: "Agent", exact: true });

/** The bar under an agent. The spinner that can show beside it is a status too. */
export const agentNotice = (page) =>
  agentArea(page)
    .getByRole("status")
    .filter({ hasNotText: /^(Loading|Starting) .*…$/ });

/** The rows on screen. The tests' browser has no graphics card, so they are drawn in the DOM. */
export const screen = (area) => area.locator(".xterm-rows");

export const rows = async (area) =>
  (await screen(area).locator("> div").allTextContents()).map((row) => row.replace(/\s/g, " ").trimEnd());

export const keyboard = (area) => area.getByRole("textbox", { name: "Terminal input" });

/** Waits until the terminal has the keyboard and a prompt. */
export async function ready(area) {
  await expect(keyboard(area)).toBeFocused();
  await expect(screen(area)).toContainText(/[$#]/);
}

export async function enter(area, command) {
  await keyboard(area).focus();
  await area.page().keyboard.insertText(command);
  await area.page().keyboard.press("Enter");
}

export function pasteInto(area, text) {
  return keyboard(area).evaluate((field, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}
