import { spawn } from "node:child_process";
import { CLI, readyLink } from "./bridge.ts";
import { expect } from "./playwright.ts";

/** Starts the demo in a scratch home, and leaves the page on its landing queue. */
export async function openDemo(page, scratch) {
  scratch.child = spawn(process.execPath, [CLI, "serve", "--demo", "--no-open"], { env: scratch.env });
  await page.goto(await readyLink(scratch.child));
  // The demo's agents have come to rest once the queue has.
  await page.getByRole("link", { name: "Landing queue" }).click({ timeout: 60_000 });
  await expect(page.getByRole("list", { name: "Queue", exact: true })).toContainText(
    /Add miles.*Landed.*Add feet.*Needs you.*run the check.*Landed/,
    { timeout: 60_000 },
  );
}
