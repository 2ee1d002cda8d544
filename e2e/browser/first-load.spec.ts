import { composer, expect, pair, test } from "../support/playwright.ts";

const BUDGET_BYTES = 150_000;

// Browsers ask for Brotli only in a secure context, so plain HTTP under a host name gets the larger gzip.
for (const host of ["127.0.0.1", "workbench.test"]) {
  test(`first-load JS and CSS fit the budget at ${host}`, async ({ page, scratch }) => {
    scratch.writeConfig({ allowed_hosts: [host] });
    const bridge = await scratch.start();
    await bridge.addProject();
    const requests = [];
    page.on("request", (request) => requests.push(request));
    await page.goto(bridge.pairingUrl.replace("127.0.0.1", host));
    await composer(page).fill("Hello");
    await expect(page.getByRole("button", { name: "Start thread" })).toBeEnabled();

    const code = requests.filter((request) => /\.(js|css)$/.test(request.url()));
    const sizes = await Promise.all(code.map((request) => request.sizes()));
    const bytes = sizes.reduce((total, { responseBodySize }) => total + responseBodySize, 0);
    console.log(`First load at ${host}: ${bytes} bytes of JS and CSS in ${code.length} files`);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(BUDGET_BYTES);
  });
}

test("a thread's page fits the budget too", async ({ page, bridge }) => {
  const thread = await bridge.newThread(await bridge.addProject(), "say Hello");
  await bridge.settled(thread);
  await pair(page, bridge, `/threads/${thread.id}`);
  await expect(page.getByText("Hello", { exact: true })).toBeVisible();
  const bytes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => /\.(js|css)$/.test(name))
      .reduce((total, { encodedBodySize }) => total + encodedBodySize, 0),
  );
  console.log(`A thread's page: ${bytes} bytes of JS and CSS`);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(BUDGET_BYTES);
});
