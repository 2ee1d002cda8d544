import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findFaults } from "./layer-rules.js";

const BRIDGE = "apps/bridge/src";
const WORKSPACES = ["apps/bridge", "apps/keeper", "packages/plugin-host", "packages/plugin-sdk", "plugins/a"];

function faultsOf(files) {
  const root = mkdtempSync(join(tmpdir(), "trestle-layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  mkdirSync(join(root, "node_modules/@trestle"), { recursive: true });
  for (const workspace of WORKSPACES) {
    const exports = { "./*": { "trestle-source": "./src/*.ts", default: "./dist/*.js" } };
    write(`${workspace}/package.json`, JSON.stringify({ exports }));
    symlinkSync(join(root, workspace), join(root, "node_modules/@trestle", workspace.split("/")[1]));
  }
  for (const [path, text] of Object.entries(files)) write(path, text);
  return findFaults(root).map(({ summary, imports }) => [
    summary,
    ...imports.map(({ from, to }) => `${from} > ${to}`),
  ]);
}

test("downward imports pass, and so do tests, comments and strings that point upward", () => {
  const faults = faultsOf({
    [`${BRIDGE}/api/a.ts`]: 'import "../records/b.ts"; import "@trestle/keeper/protocol"; import "node:fs";',
    [`${BRIDGE}/records/b.ts`]: `// import "../api/a.ts";\nexport const text = 'import "../api/a.ts"';`,
    [`${BRIDGE}/records/b.test.ts`]: 'import "../api/a.ts";',
    "apps/keeper/src/main.ts": 'import "./protocol.ts"; import "./screen.ts";',
    "apps/keeper/src/protocol.ts": "",
    "apps/keeper/src/screen.ts": "",
  });
  expect(faults).toEqual([]);
});

test.each([
  'import { a } from "../api/a.ts";',
  'import type { A } from "../api/a.ts";',
  'import "../api/a";',
  'import text from "../api/a.ts?raw";',
  'export * from "../api/a.ts";',
  'export type { A } from "../api/a.ts";',
  'const load = () => import("../api/a.ts");',
  'type A = typeof import("../api/a.ts");',
])("an upward import is found: %s", (text) => {
  expect(faultsOf({ [`${BRIDGE}/api/a.ts`]: "", [`${BRIDGE}/records/b.ts`]: text })).toEqual([
    [expect.stringContaining("Upward"), `${BRIDGE}/records/b.ts > ${BRIDGE}/api/a.ts`],
  ]);
});

test("a file outside the layers is found", () => {
  expect(faultsOf({ [`${BRIDGE}/helpers/a.ts`]: "" })).toEqual([
    [expect.stringContaining(`${BRIDGE}/helpers/a.ts is in none of the layers`)],
  ]);
});

test("a circle of files is reported once, in a workspace without layers too", () => {
  const faults = faultsOf({
    "e2e/a.tsx": 'import "./b.ts"; export const view = <p />;',
    "e2e/b.ts": 'import type { C } from "./c.ts";',
    "e2e/c.ts": 'await import("./a.tsx");',
    "e2e/d.ts": 'import "./a.tsx";',
  });
  expect(faults).toEqual([
    [
      "A circle: e2e/a.tsx → e2e/b.ts → e2e/c.ts → e2e/a.tsx",
      "e2e/a.tsx > e2e/b.ts",
      "e2e/b.ts > e2e/c.ts",
      "e2e/c.ts > e2e/a.tsx",
    ],
  ]);
});

test.each([`${BRIDGE}/features`, `${BRIDGE}/agents/drivers/acp`])(
  "a circle of folders in %s is found, though no files form one",
  (base) => {
    const faults = faultsOf({
      [`${base}/x/one.ts`]: 'import "../y/deep/two.ts";',
      [`${base}/x/two.ts`]: "",
      [`${base}/y/one.ts`]: 'import "../x/two.ts";',
      [`${base}/y/deep/two.ts`]: "",
    });
    expect(faults).toEqual([
      [
        `A circle: ${base}/x → ${base}/y → ${base}/x`,
        `${base}/x/one.ts > ${base}/y/deep/two.ts`,
        `${base}/y/one.ts > ${base}/x/two.ts`,
      ],
    ]);
  },
);

test("a circle of workspaces is found, by package name or by path", () => {
  const faults = faultsOf({
    "plugins/a/src/one.ts": 'import "@trestle/plugin-sdk/one";',
    "plugins/a/src/two.ts": "",
    "packages/plugin-sdk/src/one.ts": "",
    "packages/plugin-sdk/src/two.ts": 'import "../../../plugins/a/src/two.ts";',
  });
  expect(faults.map(([summary]) => summary)).toEqual([
    "A circle: packages/plugin-sdk → plugins/a → packages/plugin-sdk",
  ]);
});

test.each([
  ["packages/plugin-host/src/model/a.ts", "plugin-sdk/server", "The plugin host must not import the SDK"],
  ["apps/keeper/src/a.ts", "bridge/platform/log", "The keeper must not import the bridge"],
  [`${BRIDGE}/runtime/a.ts`, "keeper/screen", "The keeper shares only its protocol"],
  ["apps/keeper/src/protocol.ts", "keeper/screen", "The keeper shares only its protocol"],
])("%s may not import %s", (file, target, summary) => {
  const faults = faultsOf({
    "packages/plugin-sdk/src/server.ts": "",
    [`${BRIDGE}/platform/log.ts`]: "",
    "apps/keeper/src/screen.ts": "",
    [file]: `import type { A } from "@trestle/${target}";`,
  });
  expect(faults).toEqual([[summary, expect.stringContaining(`${file} > `)]]);
});
