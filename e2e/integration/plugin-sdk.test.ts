import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { authorShell } from "../support/authoring.ts";
import { ROOT } from "../support/bridge.ts";
import { manifest } from "../support/plugins.ts";
import { write } from "../support/review.ts";
import { sidecarManifest } from "../support/sidecars.ts";
import { scratchBridge } from "../support/vitest.ts";

const SDK = join(ROOT, "packages/plugin-sdk");
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

async function newPanel() {
  const shell = authorShell(scratchBridge());
  await shell.run("trestle plugin new counter", "cd counter", "npm install");
  return { shell, read: (path) => readFileSync(join(shell.cwd, path), "utf8") };
}

test("the installed SDK has no dependencies, and each entry has its code and its types", async () => {
  const { shell } = await newPanel();
  const installed = join(shell.cwd, "node_modules/@trestle/plugin-sdk");
  const { dependencies, peerDependencies, exports } = readJson(installed, "package.json");
  expect([dependencies, peerDependencies]).toEqual([undefined, undefined]);
  const entries = Object.keys(exports).filter((name) => exports[name].types);
  for (const name of entries) expect(existsSync(join(installed, exports[name].default)), name).toBe(true);

  const imports = entries.map(
    (name, index) => `export * as entry${index} from "@trestle/plugin-sdk${name.slice(1)}";`,
  );
  write(shell.cwd, { "src/all.ts": imports.join("\n") });
  // Without skipLibCheck, a declaration that names a package of the checkout would fail.
  const checked = await shell
    .run("npx tsc --skipLibCheck false --module nodenext --moduleResolution nodenext")
    .catch((error) => error.stdout);
  expect(checked ?? "").not.toMatch(/plugin-sdk|^src\//m);

  shell.edit("src/web.tsx", '"count", { threadId }', '"count", { threadId: 7 }');
  await expect(shell.run("npm run typecheck")).rejects.toThrow("src/web.tsx");
}, 180_000);

test("the preset emits one file without React, builds T3 Code's imports, and explains a stray stylesheet", async () => {
  const { shell, read } = await newPanel();
  writeFileSync(join(shell.cwd, "src/web.tsx"), read("src/web.tsx").replaceAll("@trestle/", "@t3tools/"));
  shell.edit("src/server.ts", "@trestle/", "@t3tools/");
  write(shell.cwd, { "src/late.ts": 'export default "Loaded late";', "src/a.css": ".stray { color: red }" });
  shell.edit(
    "src/web.tsx",
    "export default",
    'import css from "./a.css?inline";\nimport("./late.ts").then((late) => console.log(late.default, css));\nexport default',
  );
  await shell.run("npm run build", "trestle plugin test --package .");
  expect(readdirSync(join(shell.cwd, "dist"))).toEqual(["server.cjs", "web.js"]);
  for (const text of ["__t3PluginHost.react", "Loaded late", ".stray"])
    expect(read("dist/web.js")).toContain(text);
  expect(read("dist/web.js")).not.toMatch(/^import |react\.transitional\.element/m);

  shell.edit("src/web.tsx", 'import css from "./a.css?inline"', 'import "./a.css"');
  await expect(shell.run("npm run build")).rejects.toThrow(
    /cannot import .*a\.css\. Move the file to styles\//,
  );
  shell.edit("src/web.tsx", 'import "./a.css"', 'import css from "./a.css?url"');
  await expect(shell.run("npm run build")).rejects.toThrow("Move the file to styles/");
  shell.edit("src/web.tsx", "a.css?url", "late.ts?worker");
  await expect(shell.run("npm run build")).rejects.toThrow("?worker&inline");
  shell.edit("src/web.tsx", "?worker", "?worker&inline");
  await shell.run("npm run build");
  expect(readdirSync(join(shell.cwd, "dist"))).toEqual(["server.cjs", "web.js"]);

  await expect(shell.run("rm node_modules/react", "npm run build")).rejects.toThrow(
    "install --save-dev react",
  );
}, 180_000);

test("plugin new needs no bridge, and overwrites nothing", async () => {
  const bridge = scratchBridge();
  const run = (...args) => bridge.cli(["plugin", "new", ...args], { cwd: bridge.userHome });
  const made = await run("deep/Café_Notes 2", "--template", "theme", "--json");
  const path = join(bridge.userHome, "deep/Café_Notes 2");
  expect(JSON.parse(made.stdout)).toEqual({
    id: "cafe-notes-2",
    name: "Cafe notes 2",
    template: "theme",
    path,
  });
  expect(readdirSync(path)).toEqual(expect.arrayContaining([".gitignore", ".vscode"]));
  const { stdout } = await run("日本", "--id", "japan");
  expect(stdout).toContain("trestle plugin enable japan");
  expect(readFileSync(/starts at (.+)/.exec(stdout)[1], "utf8")).toContain("# The plugin SDK");

  const mistakes = [
    [["deep"], 1, "is not empty"],
    [[join(path, "README.md")], 1, "is not a folder"],
    [["2fast"], 1, "Pass --id"],
    [["fine", "--template", "widget"], 2, "panel, tools, members, theme, sidecar, provider"],
  ];
  for (const [args, exitCode, words] of mistakes)
    expect(await run(...args)).toMatchObject({ exitCode, stderr: expect.stringContaining(words) });
  expect(readdirSync(bridge.userHome)).toEqual(["deep", "日本"]);
});

test("the JSON Schemas accept our manifests and themes, and catch mistakes", () => {
  const accepts = (name, value) =>
    new Ajv({ strict: false }).validate(readJson(SDK, `dist/schemas/${name}.json`), value);
  const ours = ["plugins", "apps/cli/templates"].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(ROOT, folder, path)),
  );
  const patterns = {
    "t3-plugin": /\/t3-plugin\.json$/,
    "planeai-plugin": /\/planeai-plugin\.json$/,
    theme: /[^s]\/themes\/[^/]+\.json$|themes\/themes\/.*/,
  };
  for (const [name, pattern] of Object.entries(patterns)) {
    const files = ours.filter((path) => pattern.test(path.slice(ROOT.length)));
    expect(files.length).toBeGreaterThan(1);
    for (const file of files) expect(accepts(name, readJson(file)), file).toBe(true);
  }

  const theme = { name: "A", appearance: "dark", colors: { canvas: "red" } };
  const mistakes = [
    [
      "t3-plugin",
      manifest("a"),
      [
        { id: "A" },
        { engines: undefined },
        { server: "a.js" },
        { web: "../a.js" },
        { trestle: { capabilities: ["all"] } },
      ],
    ],
    ["planeai-plugin", sidecarManifest("a"), [{ id: "A" }, { description: "a" }, { capabilities: ["all"] }]],
    ["theme", theme, [{ appearance: "dim" }, { radius: "big" }, { colors: { canvass: "red" } }]],
  ];
  for (const [name, valid, changes] of mistakes) {
    expect(accepts(name, valid)).toBe(true);
    for (const change of changes)
      expect(accepts(name, { ...valid, ...change }), JSON.stringify(change)).toBe(false);
  }
});
