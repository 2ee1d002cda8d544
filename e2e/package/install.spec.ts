import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { ROOT } from "../support/bridge.ts";
import { button } from "../support/page.ts";
import { expect, openThread, region, send, test } from "../support/playwright.ts";
import { drawer, enter, ready, screen } from "../support/terminal-page.ts";
import { showTab } from "../support/web-halves.ts";

/** Offers the checkout's SQLite binary where its installer looks first, to spare compiling it again. */
async function prebuiltSqlite(scratch) {
  const folder = scratch.writeFolder("prebuilt");
  const sqlite = join(ROOT, "node_modules/better-sqlite3");
  const { version } = JSON.parse(readFileSync(join(sqlite, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await execa("tar", ["-czf", join(folder, name), "-C", sqlite, "build/Release/better_sqlite3.node"]);
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}

const SOURCES = {
  async "npm pack"(scratch) {
    const folder = scratch.writeFolder("packed");
    // The checkout is built already, and other tests are reading that build.
    const { stdout } = await execa("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], {
      cwd: ROOT,
    });
    return join(folder, stdout.trim().split("\n").at(-1));
  },
  "a git URL": () => `git+${pathToFileURL(ROOT)}`.replace(/\/$/, ""),
};

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test(`installed from ${name}, it runs a thread with plugins of both formats`, async ({ page, scratch }) => {
    const prefix = scratch.writeFolder("prefix");
    const flags = [
      "--global",
      "--install-links",
      "--prefix",
      prefix,
      "--prefer-offline",
      "--no-audit",
      "--no-fund",
    ];
    await execa("npm", ["install", ...flags, await sourceIn(scratch)], {
      cwd: scratch.userHome,
      env: await prebuiltSqlite(scratch),
    });
    const installed = realpathSync(join(prefix, "lib/node_modules/trestle"));
    expect(installed).toContain(prefix);
    expect(existsSync(join(installed, "LICENSE"))).toBe(true);

    scratch.program = join(prefix, "bin/trestle");
    const bridge = await scratch.start();
    for (const id of readdirSync(join(ROOT, "plugins")))
      expect(await bridge.json("plugin", "enable", id)).toMatchObject({ state: "running" });
    const { path } = await bridge.json("plugin", "new", join(scratch.userHome, "fresh"));
    expect(readdirSync(path, { recursive: true })).toEqual(
      expect.arrayContaining([".gitignore", "src/web.tsx", expect.stringMatching(/^vendor\/.*\.tgz$/)]),
    );
    await openThread(page, bridge, undefined, { mode: "full-access" });
    await send(page, 'mcp plg_notes_add {"text": "From the package"}');
    await expect(region(page, "timeline")).toContainText("Result:");
    await expect((await showTab(page, "Notes")).getByText("From the package")).toBeVisible();
    await expect(page.frameLocator('[data-t3-region="sidebar"] iframe').getByRole("button")).toBeVisible();

    await button(page, "Toggle terminal").click();
    await ready(drawer(page));
    await enter(drawer(page), "echo $((6 * 7))");
    await expect(screen(drawer(page))).toContainText("42");
  });
}
