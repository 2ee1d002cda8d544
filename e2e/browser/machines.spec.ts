import { join } from "node:path";
import { expectAccessibleAtBothSizes } from "../support/axe.ts";
import { test as base, listRow, sidebarLink, submitLink } from "../support/environments.ts";
import { button, chooseFromMenu, confirm, items, paste } from "../support/page.ts";
import { composer, expect, pair, pick, region, send } from "../support/playwright.ts";
import { read } from "../support/review.ts";
import { TestMachine } from "../support/ssh.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";
import { runWebHalf, showTab } from "../support/web-halves.ts";

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  box: async ({}, use) => {
    const box = new TestMachine();
    await use(box);
    await box.dispose();
  },
});

const dialog = (page) => page.getByRole("dialog");
const machine = (page, name) => listRow(page, "Machines", name).getByRole("button");

async function answer(page, question, text) {
  await expect(screen(dialog(page))).toContainText(question);
  await page.keyboard.type(`${text}\n`);
}

test("a machine is added with SSH's questions, works from a second device, and its thread comes home", async ({
  page,
  browser,
  bridge,
  box,
}) => {
  await box.boot(bridge, { isKnown: false, passphrase: "sesame" });
  await bridge.addProject();
  await pair(page, bridge, "/settings/environments");
  await button(page, "Add by SSH").click();
  await expect(button(dialog(page), "box")).toBeVisible();
  await expectAccessibleAtBothSizes(page, "Adding by SSH");
  await button(dialog(page), "box").click();
  await button(dialog(page), "Connect").click();
  await expect(screen(dialog(page))).toContainText("fingerprint");
  await expectAccessibleAtBothSizes(page, "SSH asks");
  await answer(page, "fingerprint", "yes");
  await answer(page, "passphrase", "sesame");
  await expect(dialog(page)).toContainText(`will be copied to ${box.installation}`);
  await expectAccessibleAtBothSizes(page, "What will be installed");
  await button(dialog(page), "Install").click();
  await expect(listRow(page, "Environments", "box")).toContainText("Connected");
  await box.adopt(bridge);

  await sidebarLink(page, "Trestle").click();
  await composer(page).fill("shell echo far > made.txt");
  await expect(machine(page, "box")).toContainText(/Clone….*0 agents · \d+% load/);
  await expectAccessibleAtBothSizes(page, "Machines");
  await machine(page, "box").click();
  await button(dialog(page), "Clone").click();
  await expect(machine(page, "box")).toHaveAttribute("aria-pressed", "true");
  await expect(machine(page, "Desk")).not.toContainText("Clone");
  await composer(page).press("Enter");
  await expect(items(page, "agent")).toHaveText(/Ran it/);

  const phone = await browser.newPage();
  await pair(phone, bridge, new URL(page.url()).pathname);
  await expect(items(phone, "agent")).toHaveText(/Ran it/);
  await phone.close();

  box.cut();
  box.mend();
  const banner = page.getByRole("main").getByRole("status").filter({ hasText: "needs a passphrase" });
  await expect(banner).toBeVisible();
  await send(page, "say Back again");
  await expectAccessibleAtBothSizes(page, "A machine that needs a passphrase");
  await button(banner, "Connect").click();
  await answer(page, "passphrase", "sesame");
  await expect(items(page, "agent").last()).toHaveText(/Back again/);

  await composer(page).fill("Half a thought");
  let held = null;
  await page.route(
    "**/api/parcels/*",
    (route) => {
      held = route;
    },
    { times: 1 },
  );
  await chooseFromMenu(page, "Thread actions", "Move to another machine…");
  await button(dialog(page), "Move").click();
  await expect.poll(() => held).toBeTruthy();
  await button(dialog(page), "Cancel").click();
  await expect(page.getByText("nothing was moved")).toBeVisible();
  await chooseFromMenu(page, "Thread actions", "Move to another machine…");
  await expect(dialog(page).getByRole("radio", { name: "Desk" })).toBeChecked();
  await expectAccessibleAtBothSizes(page, "Moving a thread");
  await button(dialog(page), "Move").click();
  await expect(region(page, "timeline")).toContainText("Moved here from box.");
  await expect(items(page, "agent")).toHaveCount(2);
  await expect(composer(page)).toHaveValue("Half a thought");
  const [{ cwd }, ...others] = await bridge.api.threads.list.query();
  expect(others).toEqual([]);
  expect(read(cwd, "made.txt")).toBe("far\n");
  expect(await box.api.threads.list.query()).toMatchObject([{ status: "archived" }]);
});

const SERVER = `const server = require("http").createServer((_, response) =>
    response.setHeader("content-type", "text/html").end('<!doctype html><title>App</title><p id="p"></p><script>new WebSocket("/").onmessage = ({ data }) => (p.textContent = data)</script>'));
  new (require(${JSON.stringify(join(import.meta.dirname, "../../node_modules/ws"))}).Server)({ server }).on("connection", (socket) => socket.send("Live from afar"));
  server.listen(process.env.TRESTLE_PORT);`;

test("its terminals, attachments, plugin frames and previews come through the one address", async ({
  page,
  bridge,
  box,
}) => {
  await (await box.boot(bridge)).addTo(bridge);
  const thread = await box.newThread(await box.addProject("app", { "server.cjs": SERVER }));
  await runWebHalf(box, "demo", "panel(() => <p>Drawn for the box</p>);");
  const ports = new Set();
  page.on("request", (request) => ports.add(new URL(request.url()).port));
  page.on("websocket", (socket) => ports.add(new URL(socket.url()).port));
  await pair(page, bridge, `/threads/${thread.id}`);

  await paste(page);
  await send(page, "blocks");
  await expect(items(page, "agent")).toContainText("image");
  await expect((await showTab(page, "demo")).getByText("Drawn for the box")).toBeVisible();
  await button(page, "Toggle terminal").click();
  await ready(drawer(page));
  await enter(drawer(page), `${process.execPath} server.cjs`);
  await page.getByRole("tab", { name: "Preview" }).click();
  const previewed = page.frameLocator('[title="Preview"]').frameLocator("iframe");
  await expect(previewed.getByText("Live from afar")).toBeVisible();
  ports.delete("");
  expect([...ports]).toEqual([`${bridge.port}`]);
});

test("attempts are spread across machines, and an old version says so and is upgraded in one click", async ({
  page,
  bridge,
  box,
}) => {
  await (await box.boot(bridge)).addTo(bridge);
  await bridge.json("project", "clone", (await bridge.addProject()).id, "--to", "box");
  await pair(page, bridge);
  await button(page, "Add an attempt").click();
  await pick(page, "Machine of attempt 2", "box");
  await expectAccessibleAtBothSizes(page, "Attempts on two machines");
  await send(page, "say Mine");
  const attempt = (number) => page.getByRole("region", { name: `Attempt ${number}` });
  await expect(attempt(1)).toContainText(/Desk.*Mine/);
  await expect(attempt(2)).toContainText(/box.*Mine/);
  await button(attempt(2), "Pick").click();
  await expect.poll(() => bridge.api.threads.list.query()).toMatchObject([{ status: "archived" }]);

  await box.pretend("0.1.0", (source) => source.replace(/^\t*protocol: \d+,$/m, ""));
  await expect(page.getByRole("main")).toContainText(/box runs Trestle 0\.1\.0.*cannot work together/);
  await expectAccessibleAtBothSizes(page, "A machine that must be upgraded");
  await button(page, "Upgrade").click();
  await expect(page.getByText("2 of 2 connected")).toBeVisible();
  await expect(dialog(page)).toBeHidden();
  await send(page, "say Upgraded");
  await expect(items(page, "agent").last()).toHaveText(/Upgraded/);

  await sidebarLink(page, "2 of 2 connected").click();
  await chooseFromMenu(page, "Actions for box", "Remove…");
  await confirm(page, "Remove");
  await expect(listRow(page, "Environments", "box")).toHaveCount(0);
});

test("a bridge that was added by its link, and states no protocol, is asked nothing more", async ({
  page,
  bridge,
  other,
}) => {
  const asked = new Set();
  await page.routeWebSocket(new RegExp(`:${other.port}/`), (socket) => {
    const server = socket.connectToServer();
    server.onMessage((text) =>
      socket.send(text.replace(/"version":"[^"]+","protocol":\d+/, '"version":"0.1.0"')),
    );
    socket.onMessage((text) => {
      for (const [, path] of text.matchAll(/"path":"([^"]+)"/g)) asked.add(path);
      server.send(text);
    });
  });
  await pair(page, bridge, "/settings/environments");
  await submitLink(page, other.pairingUrl);
  await expect(listRow(page, "Environments", "Cloud")).toContainText(
    /Needs an upgrade.*Upgrade Trestle on Cloud/,
  );
  expect([...asked]).toEqual(["environment.status"]);
});
