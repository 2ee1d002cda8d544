import { items } from "../support/page.ts";
import { expect, openThread, pair, region, test } from "../support/playwright.ts";

/** The threads whose last page the browser has stored, and the roles whose list of threads it has. */
const storedPages = (page) =>
  page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("trestle"));
    const keys = await result(database.transaction("values").objectStore("values").getAllKeys());
    database.close();
    return keys.flatMap(([, kind, id]) => (id && ["transcripts", "threads"].includes(kind) ? id : []));
  });

test("a thread shows its last page before the bridge answers, and then what happened since", async ({
  page,
  bridge,
}) => {
  // Finished first, so that the first page to be stored has the answer.
  const thread = await bridge.settled(await bridge.newThread(await bridge.addProject(), "say first"));
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(items(page, "agent")).toHaveText(["first"]);
  await expect.poll(() => storedPages(page)).toEqual(expect.arrayContaining([thread.id, "owner"]));
  await page.goto("about:blank");
  await bridge.turn(thread, "say second");

  let answer = () => {};
  const answering = new Promise((resolve) => {
    answer = resolve;
  });
  await page.routeWebSocket(/\/trpc/, (socket) => {
    const server = socket.connectToServer();
    server.onMessage((message) => answering.then(() => socket.send(message)));
  });
  await page.goto(`${bridge.url}/threads/${thread.id}`);
  await expect(items(page, "agent")).toHaveText(["first"]);
  answer();
  await expect(items(page, "agent")).toHaveText(["first", "second"]);
  await expect(items(page, "user")).toHaveCount(2);
});

test("the page goes with its thread, and with the browser's access", async ({ page, bridge }) => {
  const kept = await bridge.settled(await bridge.newThread(await bridge.addProject("other"), "say kept"));
  const thread = await openThread(page, bridge, "say gone");
  await expect.poll(() => storedPages(page)).toContain(thread.id);
  await region(page, "sidebar").getByRole("link", { name: kept.title }).first().click();
  await expect.poll(() => storedPages(page)).toContain(kept.id);

  await bridge.api.threads.destroy.mutate({ threadId: thread.id });
  await bridge.api.projects.remove.mutate({ projectId: thread.projectId });
  await expect.poll(() => storedPages(page)).not.toContain(thread.id);
  expect(await storedPages(page)).toContain(kept.id);

  await bridge.turn(kept, "say last");
  await expect(items(page, "agent")).toHaveText(["kept", "last"]);
  const [{ id }] = await bridge.api.access.list.query();
  await bridge.api.access.revoke.mutate({ id });
  await expect(page.getByRole("alert")).toContainText("revoked");
  await expect.poll(() => storedPages(page)).not.toContain(kept.id);
});

test("a guest's browser keeps no page", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "say shown");
  await pair(page, bridge, `/threads/${thread.id}`, { role: "guest", threadId: thread.id });
  await expect(items(page, "agent")).toHaveText(["shown"]);
  // The list is stored later than a page would be.
  await expect.poll(() => storedPages(page)).toContain("guest");
  expect(await storedPages(page)).not.toContain(thread.id);
});
