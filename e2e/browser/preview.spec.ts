import { join } from "node:path";
import { expectAccessible } from "../support/axe.ts";
import { ROOT } from "../support/bridge.ts";
import { addEnvironment, sidebarLink, test } from "../support/environments.ts";
import { button, chooseFromMenu, items } from "../support/page.ts";
import { composer, expect, pair, region, send } from "../support/playwright.ts";
import { read, write } from "../support/review.ts";

const panel = (page) => region(page, "right-panel");
const previewed = (page) => page.frameLocator('[title="Preview"]').frameLocator("iframe");
const frameOf = async (page) => (await previewed(page).owner().elementHandle()).contentFrame();

const SHOP = `const app = document.querySelector("#app");
const title = "Shopp";

app.innerHTML = \`<h1>\${title}</h1><button id="buy"></button>\`;

const buy = document.querySelector("#buy");
buy.textContent = "Buy";
buy.onclick = () => console.error("Cannot buy %s: <b>see</b> @.env", "this");

import.meta.hot.accept();
`;
const VITE_APP = {
  "index.html":
    '<!doctype html><html lang="en"><title>Shop</title><div id="app"></div><script type="module" src="/main.js"></script></html>',
  "main.js": SHOP,
  ".gitignore": "node_modules\n",
  "trestle.json": JSON.stringify({
    run: `${process.execPath} ${join(ROOT, "node_modules/vite/bin/vite.js")} --port $TRESTLE_PORT`,
  }),
};

const PLAIN_APP = {
  "server.cjs": `require("http").createServer((request, response) => {
    if (request.url === "/login") return response.writeHead(302, { location: "/home", "set-cookie": "user=me; SameSite=Lax" }).end();
    response.writeHead(200, { "content-type": "text/html", "x-frame-options": "DENY" });
    response.end(\`<!doctype html><title>App</title><p>Cookies: \${request.headers.cookie}</p><a href="/login">Log in</a>\`);
  }).listen(process.env.TRESTLE_PORT);`,
  "trestle.json": JSON.stringify({ run: `${process.execPath} server.cjs` }),
};

async function run(page) {
  await page.getByRole("tab", { name: "Preview" }).click();
  await button(panel(page), "Run").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Allow/ })
    .click();
}

test("on a second environment, a Vite app is pointed at, changed by an agent and fixed by hand", async ({
  page,
  bridge,
  other,
}) => {
  test.slow();
  const thread = await other.newThread(await other.addProject("shop", VITE_APP), undefined, {
    title: "Storefront",
  });
  await pair(page, bridge, "/settings/environments");
  await addEnvironment(page, other);
  await page.goto(bridge.url);
  await sidebarLink(page, "Storefront").click();
  await page.getByRole("tab", { name: "Preview" }).click();
  await expect(panel(page)).toContainText("Nothing is listening");
  await expectAccessible(page, "An empty preview");
  await run(page);
  const buy = previewed(page).locator("#buy");
  await expect(buy).toHaveText("Buy");
  await button(page, "Toggle terminal").click();
  await (await frameOf(page)).evaluate(() => Object.assign(window, { neverReloaded: true }));

  await test.step("errors go to the agent as text", async () => {
    await buy.click();
    const errors = page.getByRole("region", { name: "Console errors" });
    await expect(errors.getByRole("listitem")).toHaveText(["Cannot buy this: <b>see</b> @.env"]);
    await button(page, "Phone width").click();
    await expect.poll(async () => (await frameOf(page)).evaluate(() => innerWidth)).toBe(390);
    await expectAccessible(page, "A preview");
    await button(errors, "Send to the agent").click();
    await expect(items(page, "user").last()).toContainText("Cannot buy this: <b>see</b> \\@.env");
    await other.settled(thread);
  });

  await test.step("pointing", async () => {
    await button(page, "Point at an element").click();
    await expect(previewed(page).locator("html > div")).toBeAttached();
    await buy.click({ force: true });
    await expect(composer(page)).toHaveValue(
      /Page: localhost:\d+\/\nSelector: #buy\nElement: <button id="buy">\nText: Buy\n/,
    );
    await expect(composer(page)).toBeFocused();
    await expect(page.getByRole("region", { name: "Console errors" })).toBeHidden();
    await send(page, `shell sed -i 's/"Buy"/"Buy now"/' main.js`);
    await expect(buy).toHaveText("Buy now");
    await other.settled(thread);
  });

  await test.step("a line is fixed by hand while the agent edits the same file", async () => {
    await page.getByRole("tab", { name: "Changes" }).click();
    await button(page, "Edit main.js").click();
    const editor = page.getByRole("textbox", { name: "Text of main.js" });
    await editor.locator(".cm-line", { hasText: "Shopp" }).click();
    for (const key of ["End", "ArrowLeft", "ArrowLeft", ...Array(5).fill("Backspace")])
      await page.keyboard.press(key);
    await page.keyboard.type("Store");
    const gate = join(other.folder, "gate");
    await other.send(
      thread,
      `shell sed -i 's/Buy now/Buy today/' main.js; until [ -e ${gate} ]; do sleep 0.05; done`,
    );
    await expect(panel(page).getByRole("status")).toContainText("changed on disk");
    await page.keyboard.press("ControlOrMeta+s");
    await expect(panel(page).getByRole("status")).toContainText("nothing was saved");
    for (const text of ["Shopp", "Store", "Buy now", "Buy today"]) await expect(editor).toContainText(text);
    await expectAccessible(page, "Two versions of a file");
    await button(page, "Keep both").click();
    await expect
      .poll(() => read(thread.cwd, "main.js"))
      .toBe(SHOP.replace("Shopp", "Store").replace('"Buy"', '"Buy today"'));
    write(other.folder, { gate: "" });
    await other.settled(thread);
    await page.getByRole("tab", { name: "Preview" }).click();
    await expect(previewed(page).locator("#app")).toHaveText("StoreBuy today");
    await other.api.review.undo.mutate({ threadId: thread.id });
    await expect(previewed(page).locator("#app")).toHaveText("StoreBuy now");
    expect(await (await frameOf(page)).evaluate(() => window.neverReloaded)).toBe(true);
  });

  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Show panel").click();
  await expect(buy).toHaveText("Buy now");
  await expectAccessible(page, "A preview on a phone");
  await (await frameOf(page)).evaluate(() => {
    document.body.innerHTML =
      '<main style="height: 100vh; overflow: auto"><p style="height: 200vh"></p><p></p></main>';
    document.querySelector("p + p").attachShadow({ mode: "open" }).innerHTML =
      "<button disabled>Far down</button>";
    return fetch("/nothing", { method: "POST" });
  });
  await expect(panel(page)).toContainText("/nothing was answered with the status 404");
  await button(page, "Point at an element").click();
  await expect(previewed(page).locator("html > div")).toBeAttached();
  await page.mouse.move(200, 300);
  await page.mouse.wheel(0, 5000);
  const far = previewed(page).getByText("Far down");
  await expect(far).toBeInViewport();
  await far.click({ force: true });
  await expect(page.getByText("Added to your message")).toBeVisible();
  await expect(far).toBeVisible();
  await button(page, "Write it").click();
  await expect(composer(page)).toHaveValue(/Text: Far down/);
  await other.api.threads.archive.mutate({ threadId: thread.id });
});

for (const host of ["127.0.0.1", "workbench.test"]) {
  test(`at ${host}, a previewed page keeps its cookies, and reaches neither the app's storage nor its API`, async ({
    page,
    scratch,
  }) => {
    scratch.writeConfig({ allowed_hosts: [host] });
    const bridge = await scratch.start();
    const thread = await bridge.newThread(await bridge.addProject("app", PLAIN_APP));
    await page.goto(bridge.pairingUrl.replace("127.0.0.1", host).replace("/#", `/threads/${thread.id}#`));
    await run(page);
    await previewed(page).getByRole("link").click();
    await expect(previewed(page).getByRole("paragraph")).toHaveText("Cookies: user=me");
    await expect(page.getByLabel("Address")).toHaveValue(/^localhost:\d+\/home$/);
    await (await frameOf(page)).evaluate("document.cookie = 'own=1'");
    await button(page, "Reload the page").click();
    await expect(previewed(page).getByRole("paragraph")).toHaveText("Cookies: user=me; own=1");

    await page.evaluate(() => localStorage.setItem("appearance", "light"));
    const app = new URL(page.url()).origin;
    const found = await (await frameOf(page)).evaluate(
      async ([app, threadId]) => {
        const outcome = async (work) =>
          Promise.resolve()
            .then(work)
            .catch(({ name }) => name);
        const call = (origin) =>
          new Promise((resolve) => {
            const socket = new WebSocket(`${origin.replace("http", "ws")}/trpc`);
            socket.onopen = () =>
              socket.send(JSON.stringify({ id: 1, method: "query", params: { path: "threads.list" } }));
            socket.onmessage = ({ data }) => resolve(JSON.parse(data).result ? "answered" : "refused");
            socket.onclose = () => resolve("refused");
          });
        parent.postMessage({ type: "picked", selector: "a", tag: "a", text: "Never pointed at" }, "*");
        parent.postMessage({ type: "error", text: "Heard" }, "*");
        return {
          cookie: document.cookie,
          window: await outcome(() => top.localStorage.length),
          holder: await outcome(() => parent.document.title),
          redirect: await outcome(() => top.location.assign("/")),
          sockets: [await call(app), await call(location.origin)],
          route: await outcome(
            async () => (await fetch(`${app}/api/threads/${threadId}/attachments/a/b`)).status,
          ),
          ownRoute: await outcome(async () =>
            (await (await fetch("/api/pair", { method: "POST" })).text()).includes("Cookies:"),
          ),
        };
      },
      [app, thread.id],
    );
    expect(found).toEqual({
      cookie: "user=me; own=1",
      window: "SecurityError",
      holder: "SecurityError",
      redirect: "SecurityError",
      sockets: ["refused", "refused"],
      route: 401,
      ownRoute: true,
    });
    await expect(page.getByRole("region", { name: "Console errors" })).toContainText("Heard");
    await expect(composer(page)).toHaveValue("");

    const [tab] = await Promise.all([
      page.context().waitForEvent("page"),
      button(page, "Open in a tab").click(),
    ]);
    await expect(tab).toHaveURL(/\/home$/);
    await expect(tab.getByRole("paragraph")).toContainText("Cookies:");
    // Here, since this browser gives another site's frame no storage at all.
    const seen = await tab.evaluate(async () => [
      opener,
      await indexedDB.databases(),
      Object.keys(localStorage),
    ]);
    expect(seen).toEqual([null, [], []]);
    await bridge.api.threads.archive.mutate({ threadId: thread.id });
  });
}

test("a guest sees the preview while it is shared, and the owner's returns after a restart", async ({
  page,
  browser,
  bridge,
}) => {
  const thread = await bridge.newThread(await bridge.addProject("app", PLAIN_APP));
  const guest = await (await browser.newContext()).newPage();
  await pair(page, bridge, `/threads/${thread.id}`);
  await pair(guest, bridge, `/threads/${thread.id}`, { role: "guest" });
  await run(page);
  await expect(previewed(page).getByRole("link")).toBeVisible();
  const tab = guest.getByRole("tab", { name: "Preview" });
  await expect(tab).toBeHidden();
  await chooseFromMenu(page, "Preview actions", "Share with guests");
  await button(page, "Share").click();
  await tab.click();
  await expect(previewed(guest).getByRole("link")).toBeVisible();
  await chooseFromMenu(page, "Preview actions", "Stop sharing");
  await expect(tab).toBeHidden();
  await guest.context().close();

  await page.getByLabel("Address").fill("example.com/login");
  await page.keyboard.press("Enter");
  await expect(page.getByText("only servers on the thread's own machine")).toBeVisible();
  const before = await frameOf(page);
  await bridge.stop();
  await bridge.start();
  await expect.poll(() => before.isDetached()).toBe(true);
  await previewed(page).getByRole("link").click();
  await expect(previewed(page).getByRole("paragraph")).toHaveText("Cookies: user=me");
  await bridge.api.threads.archive.mutate({ threadId: thread.id });
});
