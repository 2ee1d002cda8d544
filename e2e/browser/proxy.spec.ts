import { addEnvironment, test as base, sidebarLink, submitLink } from "../support/environments.ts";
import { behindNginx } from "../support/nginx.ts";
import { attach, button, items } from "../support/page.ts";
import { expect, pair, send } from "../support/playwright.ts";
import { agentArea, drawer, enter, ready, screen } from "../support/terminal-page.ts";
import { runFromPalette, runWebHalf, showTab } from "../support/web-halves.ts";

const test = base.extend({
  strip: [false, { option: true }],
  nginx: async ({ scratch, strip }, use) => {
    const nginx = await behindNginx(scratch, { strip });
    await use(nginx);
    await nginx.stop();
  },
});
// The proxy's certificate is signed by nobody.
test.use({ ignoreHTTPSErrors: true });

for (const strip of [false, true]) {
  test.describe(`behind nginx that ${strip ? "strips" : "keeps"} the prefix`, () => {
    test.use({ strip });

    test("pairing, deep links, uploads, terminals and frames stay below it", async ({
      page,
      scratch,
      nginx,
    }) => {
      await runWebHalf(scratch, "demo", "panel(() => <p>In a frame</p>);");
      const thread = await scratch.newThread(await scratch.addProject());
      const urls = [];
      page.on("request", (request) => urls.push(request.url()));
      page.on("websocket", (socket) => urls.push(socket.url().replace("wss:", "https:")));
      expect(scratch.pairingUrl).toContain(`${nginx.url}/#pair=`);
      await page.goto(scratch.pairingUrl);
      await expect(button(page, "Start thread")).toBeVisible();

      await page.goto(`${nginx.url}/threads/${thread.id}`);
      await expect((await showTab(page, "demo")).getByText("In a frame")).toBeVisible();
      // Larger than nginx allows by default.
      await attach(page, "large.txt", "x".repeat(2_000_000));
      await send(page, "say through");
      await expect(items(page, "agent")).toHaveText(["through"]);
      await runFromPalette(page, "Toggle terminal");
      await ready(drawer(page));
      await enter(drawer(page), "echo $((6*7))");
      await expect(screen(drawer(page))).toContainText("42");

      const devtools = await page.context().newCDPSession(page);
      const { manifest, errors } = await devtools.send("Page.getAppManifest");
      expect(errors).toEqual([]);
      expect(manifest).toMatchObject({ name: "Trestle", startUrl: `${nginx.url}/`, scope: `${nginx.url}/` });
      for (const { url } of manifest.icons)
        expect(
          await page.evaluate(async (icon) => (await fetch(icon)).headers.get("content-type"), url),
        ).toBe("image/png");

      expect(urls.filter((url) => url.startsWith("http") && !url.startsWith(`${nginx.url}/`))).toEqual([]);
      expect(nginx.log()).not.toMatch(/" 404 |pair=/);
    });
  });
}

test("below a base path, the page knows which thread is open, and in which environment", async ({
  page,
  scratch,
  nginx,
  other,
}) => {
  await scratch.json("plugin", "enable", "echo");
  await scratch.newThread(await scratch.addProject(), "Near", { provider: "echo:chat" });
  const far = await other.newThread(await other.addProject(), "say afar", { title: "Far" });
  await page.goto(scratch.pairingUrl.replace("/#", "/settings/environments#"));
  await addEnvironment(page, other);
  await sidebarLink(page, "Near").click();
  await expect(agentArea(page).locator("iframe").contentFrame().locator(".reply")).toHaveText("Near");
  await page.keyboard.press("ControlOrMeta+]");
  await expect(page).toHaveURL(`${nginx.url}/threads/${far.id}`);
  await expect(items(page, "agent")).toHaveText(["afar"]);
});

test("a bridge below a base path can be added, and shared from there", async ({
  page,
  scratch,
  nginx,
  other,
}) => {
  const { id: threadId } = await scratch.newThread(await scratch.addProject(), "say proxied", {
    title: "Far",
  });
  await pair(page, other, "/settings/environments");
  await submitLink(page, scratch.pairingUrl);
  await sidebarLink(page, "Far").click();
  await expect(items(page, "agent")).toHaveText(["proxied"]);

  await page.goto((await scratch.api.access.pair.mutate({ role: "guest", threadId })).url);
  await expect(page).toHaveURL(`${nginx.url}/threads/${threadId}`);
  await expect(items(page, "agent")).toHaveText(["proxied"]);
});

test("an HTTPS page says why it cannot add a plain-HTTP bridge, and adds one on loopback", async ({
  page,
  scratch,
  nginx,
  other,
}) => {
  await page.goto(scratch.pairingUrl.replace("/#", "/settings/environments#"));
  await expect(page).toHaveURL(`${nginx.url}/settings/environments`);
  await submitLink(page, other.pairingUrl.replace("127.0.0.1", "workbench.test"));
  await expect(page.getByRole("alert")).toContainText("This page uses HTTPS");
  await button(page, "Cancel").click();
  await addEnvironment(page, other);
});
