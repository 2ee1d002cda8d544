import { approval, button, items, unfold } from "../support/page.ts";
import { expect, openThread, region, send, test } from "../support/playwright.ts";

test("Markdown, code, thoughts, plans and tools are drawn", async ({ page, bridge }) => {
  await openThread(page, bridge, "rich");
  const message = items(page, "agent");
  await expect(message.getByRole("heading")).toHaveText("Findings");
  await expect(message.getByRole("listitem")).toHaveText("one & two");
  await expect(message.getByRole("cell")).toHaveText(["1", "2"]);
  await expect(message.locator("pre .hljs-keyword")).toHaveText("const");
  await unfold(page);
  await expect(items(page, "plan").getByRole("listitem")).toHaveText([
    /Done:.*Look around/,
    /In progress:.*Report back/,
  ]);
  await items(page, "thought").getByRole("button").click();
  await expect(items(page, "thought").getByRole("paragraph")).toHaveText("Weighing the options.");
  await expect(page.getByText("Hello from the file")).toBeHidden();
  await button(page, "Read README.md").click();
  await expect(page.getByText("Hello from the file")).toBeVisible();
  await expect(region(page, "thread-details")).toContainText("12K of 200K tokens");
});

test("an approval shows the exact command or diff, and then its outcome", async ({ page, bridge }) => {
  const command = "echo '<b>one</b>' &&\n  rm -r \"$(pwd)/build\"";
  await openThread(page, bridge, `run ${command}`);
  await expect(approval(page).locator("pre")).toHaveJSProperty("textContent", command);
  await expect(approval(page).getByRole("button")).toHaveText(["Allow", "Reject", "Always allow"]);
  await expect(region(page, "sidebar").getByRole("heading", { name: "Needs you" })).toBeVisible();
  await button(page, "Reject").click();
  await expect(items(page, "tool")).toContainText("Rejected");

  await send(page, "edit README.md");
  await expect(approval(page).getByRole("figure")).toContainText(/README.md.*1\s*Hello.*2\+edited/);
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect(items(page, "agent").last()).toHaveText("Done.");
  await items(page, "tool")
    .getByRole("button", { name: /Edit README.md.*\+1/ })
    .click();
  await expect(page.getByRole("figure")).toContainText("edited");
});

test("scrolling up loads older messages, and new ones leave the reader in place", async ({
  page,
  bridge,
}) => {
  const thread = await openThread(page, bridge, "many 150");
  const message = (number) => page.getByText(`Message ${number}`, { exact: true });
  await expect(message(150)).toBeInViewport();
  await page.getByRole("log").hover();
  await expect(async () => {
    await page.mouse.wheel(0, -10_000);
    await expect(message(1)).toBeInViewport({ timeout: 300 });
  }).toPass();
  await expect(items(page, "agent")).toHaveCount(150);
  await bridge.turn(thread, "say newest");
  await expect(items(page, "agent").last()).toHaveText("newest");
  await expect(message(1)).toBeInViewport();
  await button(page, "Latest").click();
  await expect(items(page, "agent").last()).toBeInViewport();
});

test("a crash is explained, and the agent can be restarted", async ({ page, bridge }) => {
  await openThread(page, bridge, "crash");
  await items(page, "notice").getByText("Details").click();
  await expect(page.getByText("out of cheese")).toBeVisible();
  await button(page, "Restart the agent").click();
  await expect(region(page, "thread-details")).toContainText(/Idle.*Running/);
});
