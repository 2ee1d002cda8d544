// The Firefox that users have. Playwright cannot drive that one, so Puppeteer does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { connect } from "puppeteer-core";
import { findFirefox } from "../../scripts/firefox.js";
import { test as base, expect } from "../support/playwright.ts";
import { runProbe } from "../support/plugins.ts";

const COMPOSER = 'textarea[aria-label="Message"]';

/** Not by Puppeteer's `launch`, whose profile keeps all sites in one process, as no user's does. */
async function startFirefox(bridge) {
  const profile = join(bridge.userHome, "firefox-profile");
  mkdirSync(profile);
  const child = spawn(findFirefox(), ["--headless", "--profile", profile, "--remote-debugging-port", "0"], {
    env: { PATH: bridge.env.PATH, HOME: bridge.userHome },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let said = "";
  child.stderr.on("data", (bytes) => {
    said += bytes;
  });
  const address = () => said.match(/listening on (ws:\S+)\n/)?.[1];
  await expect.poll(address, { timeout: 60_000 }).toBeDefined();
  const browser = await connect({
    browserWSEndpoint: `${address()}/session`,
    protocol: "webDriverBiDi",
    defaultViewport: { width: 1280, height: 800 },
  });
  return { browser, exited };
}

const test = base.extend({
  /** A paired page. It fails the test if it throws. */
  fox: async ({ bridge }, use) => {
    await bridge.addProject();
    const { browser, exited } = await startFirefox(bridge);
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
    await exited;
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
