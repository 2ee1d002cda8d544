import { button } from "../support/page.ts";
import { composer, expect, openThread, test } from "../support/playwright.ts";
import { runProbe } from "../support/plugins.ts";
import { toasts } from "../support/web-halves.ts";
import { http } from "../support/wire.ts";

const RECOVERY = { timeout: 60_000 };

test("a frame that spins stalls neither the app nor another plugin, and only it is blamed", async ({
  page,
  bridge,
}) => {
  const calm = await runProbe(bridge, "calm");
  const sly = await runProbe(bridge, "sly", "for (;;);");
  await openThread(page, bridge);
  await expect.poll(calm.log).toBe("plugin-calm.localhost null SecurityError SecurityError");
  await button(page, "Ask sly").click();
  await expect.poll(sly.log).toContain("asked");
  await button(page, "Ask calm").click();
  await expect.poll(calm.log).toMatch(/asked$/);
  await composer(page).pressSequentially("Typing");
  await expect(toasts(page)).toContainText("sly was turned off in this browser", RECOVERY);
  await expect(composer(page)).toHaveValue("Typing");
  // It was never started again, so its answer came while the other was spinning.
  expect((await calm.log()).split("\n")).toHaveLength(2);
  await expect(page.locator("iframe")).toHaveCount(1);
});

test("a frame's host name answers no API and serves no app", async ({ bridge }) => {
  const { token } = await bridge.api.access.createToken.mutate({ role: "owner" });
  const headers = { host: `plugin-any.localhost:${bridge.port}` };
  const paths = ["/frame/t3", "/", "/api/plugins/notes/web.js", "/mcp", "/frame/preview"];
  const answers = await Promise.all(paths.map((path) => http(bridge, "GET", path, { token, headers })));
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 404, 404, 404]);
});
