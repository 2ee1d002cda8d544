import { addEnvironment, test as base, submitLink } from "../support/environments.ts";
import { behindNginx } from "../support/nginx.ts";
import { attach, button, items } from "../support/page.ts";
import { expect, send } from "../support/playwright.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";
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
