import { texts } from "../support/agent.ts";
import { attach, button, items, offlineBanner, secondTab } from "../support/page.ts";
import { composer, expect, send, test } from "../support/playwright.ts";

/** Two tabs on one thread, over plain HTTP under a host name, where a page has no Web Locks. */
async function twoTabs(page, scratch) {
  scratch.writeConfig({ allowed_hosts: ["workbench.test"] });
  const bridge = await scratch.start();
  const thread = await bridge.newThread(await bridge.addProject());
  await page.goto(
    bridge.pairingUrl.replace("127.0.0.1", "workbench.test").replace("/#", `/threads/${thread.id}#`),
  );
  await expect(composer(page)).toBeVisible();
  const tab = await secondTab(page);
  await expect(composer(tab)).toBeVisible();
  return { bridge, thread, tab };
}

async function goOffline(bridge, ...tabs) {
  await bridge.stop();
  for (const tab of tabs) await expect(offlineBanner(tab)).toBeVisible();
}

test("a draft is the same in every tab, and goes from all of them when it is sent", async ({
  page,
  scratch,
}) => {
  const { tab } = await twoTabs(page, scratch);
  await composer(page).pressSequentially("say one");
  await attach(page, "notes.txt", "Some notes");
  await expect(composer(tab)).toHaveValue("say one");
  await expect(button(tab, "Remove notes.txt")).toBeVisible();
  await composer(tab).press("Enter");
  await expect(items(page, "user")).toContainText("notes.txt");
  await expect(composer(page)).toHaveValue("");
  await expect(button(page, "Remove notes.txt")).toBeHidden();
});

test("a message from a tab that was closed is delivered by another", async ({ page, scratch }) => {
  const { bridge, tab } = await twoTabs(page, scratch);
  await goOffline(bridge, page, tab);
  await send(tab, "say one");
  await expect(page.getByText("Not sent.")).toBeVisible();
  await tab.close();
  await bridge.start();
  await expect(items(page, "agent")).toHaveText(["one"]);
});

test("two tabs deliver in order and once, and not what either has withdrawn", async ({ page, scratch }) => {
  const { bridge, thread, tab } = await twoTabs(page, scratch);
  await goOffline(bridge, page, tab);
  const sent = ["say withdrawn", "say one", "say two", "say three", "say four"];
  for (const [at, text] of sent.entries()) {
    await send(at % 2 === 0 ? page : tab, text);
    for (const each of [page, tab]) {
      await expect(button(each, "Edit")).toHaveCount(at + 1);
      await expect(composer(each)).toHaveValue("");
    }
  }
  await button(tab, "Edit").first().click();
  await expect(composer(page)).toHaveValue("say withdrawn");
  await bridge.start();
  for (const each of [page, tab])
    await expect(items(each, "agent")).toHaveText(["one", "two", "three", "four"]);
  expect(await texts(bridge, thread, "user")).toEqual(sent.slice(1));
});

test("a message that the bridge may have received cannot be withdrawn", async ({ page, scratch }) => {
  const { bridge, tab } = await twoTabs(page, scratch);
  bridge.child.kill("SIGSTOP");
  try {
    await send(page, "say one");
    await expect(tab.getByText("Not confirmed.")).toBeVisible();
    await expect(button(tab, "Edit")).toBeHidden();
  } finally {
    bridge.child.kill("SIGCONT");
  }
  await expect(items(tab, "agent")).toHaveText(["one"]);
  await expect(items(tab, "user")).toHaveCount(1);
});

test("a browser whose storage is full says so, and still sends", async ({ page, scratch }) => {
  await twoTabs(page, scratch);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("No room.", "QuotaExceededError");
    };
  });
  await send(page, "say one");
  await expect(page.getByText("will not survive a reload").first()).toBeVisible();
  await expect(items(page, "agent")).toHaveText(["one"]);
});
