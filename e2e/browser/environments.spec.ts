import { join } from "node:path";
import { ROOT } from "../support/bridge.ts";
import { addEnvironment, listRow, sidebarLink, stored, submitLink, test } from "../support/environments.ts";
import { approval, attach, button, chooseFromMenu, items, offlineBanner } from "../support/page.ts";
import { composer, expect, pair, pick, region, send } from "../support/playwright.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";
import { runFromPalette, toasts } from "../support/web-halves.ts";

const SETTINGS = "/settings/environments";

test("a thread is started, approved, typed in and destroyed in an added environment", async ({
  page,
  bridge,
  other,
}) => {
  await bridge.addProject("near");
  await other.addProject("far");
  await pair(page, bridge, SETTINGS);
  await addEnvironment(page, other);
  await expect(region(page, "sidebar").getByRole("heading")).toHaveText(["Desk", "Cloud"]);

  await button(page, "New thread").click();
  await composer(page).fill("blocks");
  await attach(page, "notes.txt", "Sent across origins");
  await pick(page, "Project", "far · Cloud");
  await expect(button(page, "Project: far · Cloud")).toBeVisible();
  await composer(page).press("Enter");
  await expect(items(page, "agent")).toContainText("Sent across origins");
  await expect(page.getByRole("main").locator("header").first()).toContainText("Cloud");
  expect(await bridge.api.threads.list.query()).toEqual([]);

  await page.reload();
  await send(page, "run ls");
  await button(approval(page), "Allow").click();
  await expect(items(page, "agent").last()).toHaveText("Done.");
  await runFromPalette(page, "Toggle terminal");
  await ready(drawer(page));
  await enter(drawer(page), `test "$HOME" = ${other.userHome} && echo far-$((1+1))`);
  await expect(screen(drawer(page))).toContainText("far-2");

  // From a page of the main environment, a row's dialog still acts on the row's own.
  await button(page, "New thread in near").focus();
  await page.keyboard.press("Enter");
  await expect(button(page, "Project: near · Desk")).toBeVisible();
  await chooseFromMenu(page, "Actions for blocks", "Destroy");
  await button(page.getByRole("dialog"), "Destroy").click();
  await expect.poll(() => other.api.threads.list.query()).toMatchObject([{ status: "destroyed" }]);
});

test("attention, search, tasks, usage and pull requests cover every environment", async ({
  page,
  bridge,
  other,
}) => {
  await other.stop();
  other.writeConfig({ name: "Cloud", extra_path_dirs: [join(ROOT, "e2e/fixtures/gh")] });
  await other.start();
  const [near, far] = [await bridge.addProject("app"), await other.addProject("app")];
  await bridge.settled(await bridge.newThread(near, "spend 1000 0 1"));
  await other.settled(await other.newThread(far, "spend 2000 0 2"));
  await other.settled(await other.newThread(far, "say zebra", { title: "Animals" }));
  await bridge.api.tasks.create.mutate({ projectId: near.id, title: "Near task" });
  await other.api.tasks.create.mutate({ projectId: far.id, title: "Far task" });
  await page.addInitScript(() => delete window.Notification);
  await pair(page, bridge, SETTINGS);
  await addEnvironment(page, other);

  await page.getByRole("link", { name: "Notifications" }).click();
  await expect(page).toHaveURL(/notifications\?env=/);
  await expect(page.getByRole("link", { name: "Notifications" })).toHaveAttribute("aria-current", "page");
  await page.getByRole("switch", { name: "Notify me" }).click();
  await bridge.newThread(near, "run ls", { title: "Here" });
  await other.newThread(far, "run ls", { title: "There" });
  await expect(page).toHaveTitle(/^\(2\) /);
  await expect(toasts(page)).toContainText("Needs approval · Cloud");
  await expect(region(page, "sidebar").getByRole("link", { name: "There Cloud" })).toBeVisible();
  for (const title of ["Here", "There"]) {
    await page.keyboard.press("ControlOrMeta+Shift+x");
    await expect(page).toHaveTitle(`(2) ${title} · Trestle`);
  }

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("zebra");
  await page.getByRole("option", { name: "Animals · Cloud" }).first().click();
  await expect(items(page, "agent")).toHaveText(["zebra"]);

  // The two tasks have the same key.
  await runFromPalette(page, "Near task");
  await expect(button(page, "Environment: Desk")).toBeVisible();
  await pick(page, "Environment", "Cloud");
  await expect(page.getByText("Far task")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Far task")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("Near task").first()).toBeVisible();

  await sidebarLink(page, "Pull requests").click();
  await expect(page.getByRole("alert").last()).toContainText(/Run this on Cloud.*gh auth login/);
  await sidebarLink(page, "Usage").click();
  await page.getByRole("button", { name: /^Cost/ }).click();
  const shares = page.getByRole("region", { name: "By environment" }).getByRole("listitem");
  await expect(shares).toHaveText([/^Cloud.*\$2\.00/, /^Desk.*\$1\.00/]);
});

test("a frozen environment shows its last threads and holds nothing up", async ({ page, bridge, other }) => {
  const thread = await bridge.newThread(await bridge.addProject("near"), undefined, { title: "Near" });
  await other.newThread(await other.addProject("far"), "run ls", { title: "Far" });
  await pair(page, bridge, SETTINGS);
  await addEnvironment(page, other);
  await expect.poll(() => stored(page)).toContain('"title":"Far"');
  other.child.kill("SIGSTOP");

  await page.goto(`${bridge.url}/threads/${thread.id}`);
  await send(page, "say unhindered");
  await expect(items(page, "agent")).toHaveText(["unhindered"]);
  await expect(sidebarLink(page, "Offline Far")).toBeVisible();
  await expect(offlineBanner(page)).toBeHidden();
  await sidebarLink(page, "Usage").click();
  await expect(page.getByText("Cloud is not counted.")).toBeVisible();

  other.child.kill("SIGCONT");
  await expect(sidebarLink(page, "Needs approval Far")).toBeVisible();
  await expect(page.getByText("Cloud is not counted.")).toBeHidden();
});

test("a revoked environment is paired again, and a removed one leaves nothing, in any tab", async ({
  page,
  bridge,
  other,
}) => {
  await other.newThread(await other.addProject("far"), undefined, { title: "Far" });
  const { environmentId } = await other.api.environment.status.query();
  await pair(page, bridge, SETTINGS);
  const secondTab = await page.context().newPage();
  await secondTab.goto(bridge.url);
  await addEnvironment(page, other);
  await expect(sidebarLink(secondTab, "Far")).toBeVisible();

  const [{ id }] = await other.api.access.list.query();
  await other.api.access.revoke.mutate({ id });
  await expect(listRow(page, "Environments", "Cloud")).toContainText("Signed out");
  await button(page, "Pair again").click();
  await page.getByLabel("Pairing link").fill(other.pairingUrl);
  await page.getByLabel("Name").fill("Büro <b>");
  await button(page, "Connect").click();
  await expect(listRow(page, "Environments", "Büro <b>")).toContainText("Connected");

  await chooseFromMenu(page, "Actions for Büro <b>", "Remove");
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(sidebarLink(secondTab, "Far")).toBeHidden();
  await expect.poll(() => stored(page)).not.toContain(environmentId);
  expect(await stored(page)).not.toContain(other.url);
  expect(await other.api.access.list.query()).toEqual([]);
});

test("a link that names another bridge sends it nothing until the user connects", async ({
  page,
  bridge,
  other,
}) => {
  const sent = [];
  page.on("request", (request) => request.url().startsWith(other.url) && sent.push(request.url()));
  await pair(page, bridge);
  await page.goto(`${bridge.url}${SETTINGS}#add=${encodeURIComponent(other.pairingUrl)}`);
  await expect(page.getByLabel("Address")).toHaveValue(other.url);
  expect(page.url()).not.toContain("#");
  expect(sent).toEqual([]);
  await button(page, "Connect").click();
  await expect(listRow(page, "Environments", "Cloud")).toContainText("Connected");
});

test("a link that cannot work is explained, and a guest's never replaces an owner's token", async ({
  page,
  bridge,
  other,
}) => {
  await pair(page, bridge, SETTINGS);
  const refused = async (link, reason) => {
    await submitLink(page, link);
    await expect(page.getByRole("alert")).toContainText(reason);
    await button(page, "Cancel").click();
  };
  await refused("hello", "not a pairing link");
  await refused(bridge.pairingUrl, "serves this page");
  await refused(bridge.pairingUrl.replace("127.0.0.1", "localhost"), "That link is for Desk");
  await refused(`${other.url}/#pair=wrong`, "works once");
  await refused(other.pairingUrl.replace("127.0.0.1", "workbench.test"), "allowed_hosts");
  await other.stop();
  await refused(other.pairingUrl, "Nothing at");
  await other.start();
  await addEnvironment(page, other);
  await refused((await other.api.access.pair.mutate({ role: "guest" })).url, "This browser owns Cloud");
});

test("an environment that is added as a guest is read-only, and another version is explained", async ({
  page,
  bridge,
  other,
}) => {
  await other.newThread(await other.addProject("far"), "run ls", { title: "Far" });
  await page.routeWebSocket(new RegExp(`:${other.port}/`), (socket) => {
    socket
      .connectToServer()
      .onMessage((text) =>
        socket.send(text.replace(/"version":"[^"]+","protocol"/, '"version":"0.0.9","protocol"')),
      );
  });
  await pair(page, bridge, SETTINGS);
  await addEnvironment(page, other, { role: "guest" });
  await expect(listRow(page, "Environments", "Cloud")).toContainText(
    /runs Trestle 0\.0\.9.*Upgrade Trestle on Cloud/,
  );
  await sidebarLink(page, "Far").click();
  await expect(page.getByText("You are watching as a guest.")).toBeVisible();
  await expect(page.getByText("Upgrade Trestle on Cloud")).toBeVisible();
  await expect(page.getByRole("button", { name: /Allow|actions|project in Cloud/i })).toHaveCount(0);
  await sidebarLink(page, "Settings").click();
  await page.getByRole("link", { name: "Providers" }).click();
  await expect(page.getByText("can be seen only by the owner")).toBeVisible();
  await pick(page, "Environment", "Desk");
  await expect(button(page, "Add agent")).toBeVisible();
});
