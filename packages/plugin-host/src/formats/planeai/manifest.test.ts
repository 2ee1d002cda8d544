import { expect, test } from "vitest";
import { parseManifest } from "./manifest.ts";
import { PLATFORMS } from "./manifest-schema.ts";

const v = (version) => ({ host_api_version: `planeai.plugin-host.v${version}` });
const part = (fields) => ({ id: "a", label: "A", placement: "main-pane", entrypoint: "ui.js", ...fields });
const ui = (...parts) => ({ ui_contributions: parts.map(part) });
const service = (fields) => ({
  background_service: { method: "tick", interval_setting: "every", default_interval_ms: 1, ...fields },
});
const provider = (fields) => ({
  capabilities: ["providers"],
  providers: [{ id: "echo", label: "Echo", entrypoint: "chat.js", ...fields }],
});
const tool = (fields) => ({
  capabilities: ["tools"],
  tools: [{ name: "link", description: "Links.", inputSchema: { type: "object" }, ...fields }],
});

const parse = (fields) =>
  parseManifest("planeai-plugin.json", {
    schema: "planeai.plugin.v1",
    id: "notes",
    name: "Notes",
    version: "not semver",
    source_kind: "local",
    backend_entrypoints: Object.fromEntries(PLATFORMS.map((platform) => [platform, `bin/${platform}`])),
    ...v(8),
    ...fields,
  });

test.for([
  [1, { backend_entrypoint: null, downloads: { "linux-x64": "https://example.com/a" }, ...service() }],
  [
    1,
    ui({ placement: "session.meta", order: null, shortcut: null }, { id: "b", shortcut: "Mod+Shift+Alt+P" }),
  ],
  [1, ui({ placement: "sidebar.footer", order: -3 }, { id: "b", placement: "session.indicator" })],
  [3, provider({ supports: ["handoff", "from-the-future"], icon: "x" })],
  [4, { capabilities: ["sessions.start"] }],
  [4, ui({ placement: "dialog" })],
  [6, tool({ annotations: { readOnlyHint: true }, timeoutMs: 120_000 })],
  [7, { capabilities: ["tasks.sync"] }],
  [7, ui({ placement: "interaction" })],
  [8, service({ timeout_ms: 3_600_000 })],
])("from v%i on, a manifest may have %j", ([since, fields]) => {
  expect([since, 8].map((version) => parse({ ...fields, ...v(version) }).apiVersion)).toEqual([since, 8]);
  if (since > 1) expect(() => parse({ ...fields, ...v(since - 1) })).toThrow(`v${since} or later`);
});

test.for([
  [{ description: "x" }, '"description" is an unknown field'],
  [{ ui_entrypoint: null }, 'Declare "ui_contributions" instead'],
  [{ ...v(9), newer: true }, "is planeai.plugin-host.v9, and the newest"],
  [v(0), "must be one of planeai.plugin-host.v1 to"],
  [{ schema: "planeai.plugin.v2" }, 'must be "planeai.plugin.v1"'],
  [{ source_kind: "builtin" }, 'must be "local"'],
  [{ id: "Notes" }, "lowercase letters"],
  [{ name: " " }, "not blank"],
  [{ version: undefined }, '"version" is missing'],
  ...["", "/bin/sh", "\\x", "a/../b", "a\\..\\b", "C:\\x"].map((path) => [
    { backend_entrypoints: { "windows-x64": path } },
    "a path inside the package",
  ]),
  [{ downloads: { "linux-x64": "http://example.com" } }, "https://"],
  [{ capabilities: ["storage"] }, "must be one of settings"],
  [{ capabilities: ["settings", "settings"] }, 'has "settings" twice'],
  [{ capabilities: ["providers"] }, "needs at least one entry"],
  [{ ...provider(), capabilities: [] }, 'needs the capability "providers"'],
  [provider({ supports: ["handoff", "handoff"] }), 'has "handoff" twice'],
  [ui({}, {}), 'has "a" twice'],
  [ui({ icon: "x" }), '"ui_contributions.0.icon" is an unknown field'],
  [ui({ placement: "session.main" }), "must be one of sidebar.header"],
  [ui({ entrypoint: "../ui.js" }), "a path inside the package"],
  [ui({ order: 1 }), "only for the sidebar"],
  [ui({ placement: "sidebar.header", order: 2 ** 31 }), "whole number"],
  [ui({ placement: "titlebar", shortcut: "Mod+A" }), "is only for main-pane"],
  ...["Mod+Alt+Shift+A", "Ctrl+A", "Mod+a", "Mod+1"].map((shortcut) => [
    ui({ shortcut }),
    "a letter from A to Z",
  ]),
  [ui({ shortcut: "Mod+A" }, { id: "b", shortcut: "Mod+A" }), "an earlier contribution has too"],
  [service({ default_interval_ms: 0 }), "whole number from 1"],
  [service({ method: "plugin.shutdown" }), "a method of the plugin's own"],
  [service({ every: 1 }), "unknown field"],
  [tool({ name: "x".repeat(45) }), "more than 50 characters"],
  [tool({ annotations: { readOnlyHint: true, destructiveHint: true } }), "cannot be both"],
])("%j is refused", ([fields, words]) => {
  expect(() => parse(fields)).toThrow(words);
});
