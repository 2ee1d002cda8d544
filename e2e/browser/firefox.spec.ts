// The Firefox that users have. Playwright cannot drive that one, so Puppeteer does.
import { launch } from "puppeteer-core";
import { findFirefox } from "../../scripts/firefox.js";
import { test as base, expect } from "../support/playwright.ts";
import { runProbe } from "../support/plugins.ts";

const COMPOSER = 'textarea[aria-label="Message"]';

const test = base.extend({
  /** A paired page. It fails the test if it throws. */
  fox: async ({ bridge }, use) => {
    await bridge.addProject();
    const env = { PATH: bridge.env.PATH, HOME: bridge.userHome };
    const browser = await launch({
      browser: "firefox",
      executablePath: findFirefox(),
      env,
      defaultViewport: { width: 1280, height: 800 },
    });
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(bridge.pairingUrl);
    await use({
      page,
      text: (selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent).join("\n")),
      press: (label) =>
        page
          .locator(`::-p-xpath(//button[normalize-space()="${label}" and not(@aria-disabled="true")])`)
          .click(),
      async send(message) {
        await page.locator(COMPOSER).click();
        await page.keyboard.type(`${message}\n`);
      },
    });
    await browser.close();
    expect(errors).toEqual([]);
  },
});

test("in Firefox, a thread is started, approved and reviewed, beside a plugin of each format", async ({
  bridge,
  fox,
}) => {
  await runProbe(bridge, "calm");
  await bridge.api.plugins.enable.mutate({ id: "scheduler" });
  await fox.send("edit README.md");
  await fox.press("Allow");
  await expect.poll(() => fox.text('[data-item="agent"]')).toContain("Done.");
  await fox.press("Changes");
  await expect.poll(() => fox.text('[data-t3-region="right-panel"]')).toContain("edited");
  await expect.poll(() => fox.text("main")).toContain("Ask calm");
  const schedules = await (await fox.page.waitForSelector('iframe[title="Schedules button"]')).contentFrame();
  await expect
    .poll(() =>
      schedules.evaluate(
        () => `${location.hostname} ${document.querySelector("button")?.textContent.trim()}`,
      ),
    )
    .toBe("plugin-scheduler.localhost Schedules");
});

test("in Firefox, a frame is contained, and one that spins stalls neither the app nor another plugin", async ({
  bridge,
  fox,
}) => {
  const calm = await runProbe(bridge, "calm");
  const sly = await runProbe(bridge, "sly", "for (;;);");
  await fox.send("say Hello");
  await expect.poll(calm.log).toBe("plugin-calm.localhost null SecurityError SecurityError");
  await fox.press("Ask sly");
  await expect.poll(sly.log).toContain("asked");
  await fox.press("Ask calm");
  await expect.poll(calm.log).toMatch(/asked$/);
  await fox.send("say Still here");
  await expect.poll(() => fox.text('[data-item="agent"]')).toContain("Still here");
  await expect
    .poll(() => fox.text('[aria-label="Notifications"]'), { timeout: 60_000 })
    .toContain("sly was turned off in this browser");
  // It was never started again, so its answer came while the other was spinning.
  expect((await calm.log()).split("\n")).toHaveLength(2);
});
