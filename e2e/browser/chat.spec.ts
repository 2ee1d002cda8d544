import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import { texts } from "../support/agent.ts";
import { approval, button, chooseFromMenu, items, offlineBanner, paste, secondTab } from "../support/page.ts";
import { composer, expect, openThread, pair, region, send, test } from "../support/playwright.ts";

test("typing goes on while 10,000 messages stream, and the page stays small", async ({ page, bridge }) => {
  await openThread(page, bridge);
  await send(page, "many 10000");
  await expect(items(page, "agent").first()).toBeAttached();
  await composer(page).pressSequentially("Still typing");
  await expect(page.getByText("Message 10000", { exact: true })).toBeInViewport({ timeout: 90_000 });
  await expect(composer(page)).toHaveValue("Still typing");
  expect(await items(page, "agent").count()).toBeLessThanOrEqual(2 * LIMITS.transcriptPageItems);
});

test("a 500 KB paste arrives whole, and one past the limit stays in the draft", async ({ page, bridge }) => {
  await openThread(page, bridge);
  const long = "0123456 é\n".repeat(50_000);
  await paste(page, long);
  await send(page, "digest");
  await expect(items(page, "agent")).toHaveText(createHash("sha256").update(`\n${long}`).digest("hex"));

  await paste(page, "x".repeat(LIMITS.promptCharacters));
  await send(page, "too long");
  await expect(page.getByRole("alert")).toContainText("the limit is 1,000,000");
  await expect(composer(page)).toHaveValue("too long");
  await expect(button(page, "Remove Pasted text")).toBeVisible();
});

test("two tabs show each number once, though one loses its connection three times", async ({
  page,
  bridge,
}) => {
  const sockets = [];
  await page.routeWebSocket(/\/trpc/, (socket) => sockets.push([socket, socket.connectToServer()]));
  await openThread(page, bridge);
  const tab = await secondTab(page);
  await send(tab, "count 500 8");
  for (const [drops, number] of [10, 150, 300].entries()) {
    await expect(items(page, "agent")).toContainText(` ${number} `);
    await Promise.all(sockets[drops].map((end) => end.close()));
    await expect.poll(() => sockets.length).toBe(drops + 2);
  }
  const numbers = Array.from({ length: 500 }, (_, at) => at + 1).join(" ");
  for (const each of [page, tab]) await expect(items(each, "agent")).toHaveText([numbers]);
});

test("Enter twice on a new thread makes one thread", async ({ page, bridge }) => {
  await bridge.addProject();
  await pair(page, bridge);
  await composer(page).fill("say once");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await expect(items(page, "agent")).toHaveText(["once"]);
  await expect(items(page, "user")).toHaveCount(1);
  expect(await bridge.api.threads.list.query()).toHaveLength(1);
});

test("a message sent while the bridge is down is marked, then delivered once", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "say first");
  await expect(items(page, "agent")).toHaveText(["first"]);
  await bridge.stop();
  await expect(offlineBanner(page)).toBeVisible();
  await send(page, "say second");
  await expect(page.getByText("Not sent.")).toBeVisible();
  await bridge.start();
  await page.reload();
  await expect(items(page, "agent")).toHaveText(["first", "second"]);
  await expect(page.getByText("Not sent.")).toBeHidden();
  await bridge.settled(thread);
  expect(await texts(bridge, thread, "user")).toEqual(["say first", "say second"]);
});

test("an approval survives a reload, and clears in both tabs when one answers", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "edit README.md");
  await expect(approval(page)).toBeVisible();
  await page.reload();
  await expect(approval(page)).toContainText("edited");
  const tab = await secondTab(page);
  await button(approval(tab), "Allow").click();
  for (const each of [page, tab]) {
    await expect(items(each, "agent")).toHaveText(["Done."]);
    await expect(approval(each)).toBeHidden();
  }
  expect(readFileSync(join(thread.cwd, "README.md"), "utf8")).toBe("Hello\nedited\n");
});

for (const [cause, interrupt] of Object.entries({
  "stopping an agent that ignores it": (page) => button(page, "Stop").click(),
  "a power cut": (_, bridge) => bridge.cutPower().then(() => bridge.start()),
})) {
  test(`${cause} shows Interrupted, and the next message works`, async ({ page, bridge }) => {
    await openThread(page, bridge, "stubborn");
    await expect(items(page, "agent")).toContainText("pids");
    await interrupt(page, bridge);
    await expect(items(page, "notice")).toContainText("Interrupted");
    await expect(items(page, "tool")).toContainText("Cancelled");
    await expect(page.getByText("Working…")).toBeHidden();
    await send(page, "say back");
    await expect(items(page, "agent").last()).toHaveText("back");
  });
}

test("Enter that confirms IME text submits nothing, in any field", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "wait");
  const devtools = await page.context().newCDPSession(page);
  const confirmIn = async (field) => {
    await field.fill("");
    await devtools.send("Input.imeSetComposition", { text: "せ", selectionStart: 1, selectionEnd: 1 });
    await devtools.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key: "Enter",
      windowsVirtualKeyCode: 229,
    });
    await devtools.send("Input.insertText", { text: "世" });
    await expect(field).toHaveValue("世");
  };
  await send(page, "queued");
  await confirmIn(composer(page));
  await button(page, "Edit queued message").click();
  await confirmIn(page.getByRole("textbox", { name: "Queued message" }));
  await chooseFromMenu(page, "Thread actions", "Rename");
  await confirmIn(page.getByLabel("Name", { exact: true }));
  await page.keyboard.press("Escape");
  await button(page, "Cancel").click();
  await expect(page.getByRole("list", { name: "Queued messages" })).toHaveText("queued");
  expect((await bridge.api.threads.get.query({ threadId: thread.id })).title).toBe("wait");
});

test("an agent's HTML, script links and images are text, and nothing loads", async ({ page, bridge }) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const html = `<img src="${bridge.url}/tracked" onerror="window.ran = true"><script>window.ran = true</script>`;
  const markdown = `[click](javascript:window.ran=true) ![chart](${bridge.url}/tracked.png) &lt;b&gt;`;
  await openThread(page, bridge, `say ${html}\n\n${markdown}`);
  const message = items(page, "agent");
  await expect(message).toContainText(html);
  await expect(message).toContainText("<b>");
  await message.getByText("click").click();
  await expect(message.getByRole("link")).toHaveText(["Image: chart"]);
  await expect(region(page, "timeline").locator("img, script, b")).toHaveCount(0);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(requests.filter((url) => url.includes("tracked"))).toEqual([]);
});

test("Stop says that it is stopping, and leaves the queued turn alone", async ({ page, bridge }) => {
  const thread = await openThread(page, bridge, "stubborn");
  await expect(items(page, "agent")).toContainText("pids");
  await send(page, "wait");
  await expect(page.getByRole("list", { name: "Queued messages" })).toContainText("wait");
  await button(page, "Stop").dblclick();
  await expect(region(page, "timeline").getByRole("status")).toHaveText("Stopping…");
  await expect(items(page, "agent").last()).toHaveText("Waiting.");
  expect(await bridge.json("thread", "show", thread.id)).toMatchObject({
    turn: { number: 2, state: "running" },
  });
});

test("a turn that the bridge stopped in needs you, and can go on or be dismissed", async ({
  page,
  bridge,
}) => {
  await openThread(page, bridge);
  const sidebar = region(page, "sidebar");
  for (const [round, answer] of ["Dismiss", "Go on"].entries()) {
    await send(page, "wait");
    await expect(items(page, "agent")).toHaveCount(round + 1);
    await bridge.stop();
    await bridge.start();
    await expect(sidebar).toContainText("Needs you");
    await expect(sidebar.getByRole("img", { name: "Cut off" }).first()).toBeVisible();
    await button(page, answer).click();
    await expect(sidebar).not.toContainText("Needs you");
  }
  await expect(items(page, "user").last()).toContainText("cut off");
});
