import { LIMITS } from "@trestle/protocol/limits";
import { gate, texts } from "../support/agent.ts";
import { attach, button, dropOnPage, items, paste } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, send, test } from "../support/playwright.ts";

async function promptBlocks(page, bridge, thread) {
  await expect(items(page, "agent")).toContainText("blocks");
  return JSON.parse((await texts(bridge, thread, "agent"))[0]);
}

test("a draft with a file and a pasted image survives a reload, and reaches the agent", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge);
  await attach(page, "unwanted.txt", "no");
  await attach(page, "café #1.txt", "\uFEFFSome notes");
  await paste(page);
  await expect(button(page, "Remove shot.png")).toBeVisible();
  await button(page, "Remove unwanted.txt").click();
  await composer(page).fill("blocks");
  await page.reload();
  await expect(composer(page)).toHaveValue("blocks");
  await expect(region(page, "composer").locator("img")).toHaveJSProperty("naturalWidth", 8);
  await composer(page).press("Enter");
  expect(await promptBlocks(page, bridge, thread)).toMatchObject([
    { text: "blocks" },
    { resource: { text: "Some notes" } },
    { type: "image", mimeType: "image/png" },
  ]);
  await page.reload();
  await expect(items(page, "user")).toContainText("café #1.txt");
  await expect(items(page, "user").locator("img")).toHaveJSProperty("naturalWidth", 8);
  await expect(button(page, "Send")).toBeDisabled();
});

test("a dropped file is attached", async ({ page, bridge }) => {
  await openThread(page, bridge);
  const folder = bridge.writeFolder("desktop", { "notes.txt": "Some notes" });
  await dropOnPage(page, `${folder}/notes.txt`, button(page, "Send"));
  await expect(button(page, "Remove notes.txt")).toBeVisible();
  await expect(region(page, "composer")).toHaveCSS("outline-style", "none");
});

test("a file past the limit is refused by name", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await composer(page).evaluate((field, size) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(size)], "film.mov"));
    field.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, LIMITS.attachmentBytes + 1);
  await expect(page.getByRole("region", { name: "Notifications" })).toContainText(/film.mov.*limit is 20 MB/);
  await expect(button(page, "Send")).toBeDisabled();
});

test("each thread has its own draft, and Shift+Enter makes a line", async ({ page, bridge }) => {
  await openThread(page, bridge, undefined, { title: "First" });
  await composer(page).pressSequentially("one");
  await page.keyboard.press("Shift+Enter");
  await button(page, "New thread").click();
  await expect(composer(page)).toHaveValue("");
  await composer(page).fill("two");
  await page.reload();
  await expect(composer(page)).toHaveValue("two");
  await region(page, "sidebar").getByRole("link", { name: "First" }).click();
  await expect(composer(page)).toHaveValue("one\n");
});

test("@ completes a file, which the agent is given as a link", async ({ page, bridge }) => {
  const thread = await bridge.newThread(
    await bridge.addProject("app", { "docs/my file.txt": "", "other.ts": "" }),
  );
  await pair(page, bridge, `/threads/${thread.id}`);
  await composer(page).pressSequentially("blocks @myf");
  await expect(page.getByRole("option")).toHaveText([/my file.txt/]);
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue('blocks @"docs/my file.txt" ');
  await page.keyboard.press("Enter");
  expect((await promptBlocks(page, bridge, thread))[1]).toMatchObject({ name: "docs/my file.txt" });
});

test("/ completes the agent's commands, and Escape puts the list away", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await composer(page).pressSequentially("/");
  await expect(page.getByRole("option")).toContainText("Review the changes");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("option")).toBeHidden();
  await page.keyboard.press("Backspace");
  await composer(page).pressSequentially("/rev");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(items(page, "agent")).toHaveText(["You said: /review"]);
});

test("model, effort, access and plan reach the agent", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await pick(page, "Model", "Deep");
  await pick(page, "Effort", "High");
  await pick(page, "Access", "Accept edits");
  await send(page, "settings");
  await expect(items(page, "agent")).toHaveText(["default deep high"]);
  await button(page, "Plan").click();
  await expect(button(page, "Plan")).toHaveAttribute("aria-pressed", "true");
  await send(page, "settings");
  await expect(items(page, "agent").last()).toHaveText("plan deep high");
});

test("queued messages can be edited and removed, and go out after stop", async ({ page, bridge }) => {
  await openThread(page, bridge, "wait");
  await expect(items(page, "agent")).toHaveText(["Waiting."]);
  for (const word of ["one", "two", "three"]) await send(page, `say ${word}`);
  const queued = page.getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  await expect(queued).toHaveText(["say one", "say two", "say three"]);
  await button(queued.nth(1), "Remove queued message").click();
  await button(queued.first(), "Edit queued message").click();
  await page.getByRole("textbox", { name: "Queued message" }).fill("say first");
  await page.keyboard.press("Enter");
  await expect(queued).toHaveText(["say first", "say three"]);
  await expect(composer(page)).toBeFocused();
  await button(page, "Stop").click();
  await expect(items(page, "agent")).toHaveText(["Waiting.", "first", "three"]);
  await expect(queued).toHaveCount(0);
});

test("an edit that the queue overtakes is kept in the composer", async ({ page, bridge }) => {
  const { prompt, open } = gate(bridge);
  await openThread(page, bridge, prompt);
  await send(page, "say old");
  await button(page, "Edit queued message").click();
  await page.getByRole("textbox", { name: "Queued message" }).fill("say new");
  open();
  await expect(items(page, "agent").last()).toHaveText("old");
  await expect(composer(page)).toHaveValue("say new");
});
