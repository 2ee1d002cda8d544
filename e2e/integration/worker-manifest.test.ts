import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addedPlugins, connectAs, manifest, runPlugin, writePlugin } from "../support/plugins.ts";
import { startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const FILES = { "server.cjs": "", "server.js": "", "web.js": "", "node_modules/a/web.js": "" };

async function installer() {
  const bridge = await startBridge();
  let count = 0;
  const installText = (text) => {
    const path = bridge.writeFolder(`try-${++count}`, { ...FILES, "t3-plugin.json": text });
    return bridge.api.plugins.install.mutate({ path });
  };
  const install = (fields) => installText(JSON.stringify(manifest(`p${count}`, fields)));
  return { bridge, install, installText };
}

test("a field that breaks its rule is refused with the file, the field and the fix", async () => {
  const { bridge, install } = await installer();
  const paths = [
    "/etc/a.cjs",
    "../a.cjs",
    "a/../server.cjs",
    "a\\b.cjs",
    "C:/a.cjs",
    `${"a".repeat(253)}.cjs`,
  ];
  const ranges = ["~0.1.0", "*", "0.1.x", "0.1.0 - 0.2.0", ">=0.1.0-beta", ">= 0.1.0", "", "0.1.7 ||"];
  const wrong = {
    id: [undefined, "", "Notes", "1up", "a_b", "a".repeat(33), 7],
    name: [undefined, "", " ", "n".repeat(81)],
    version: [undefined, "1", "1.0", "v1.0.0", "01.0.0", `1.0.0-${"a".repeat(59)}`],
    description: ["d".repeat(501), 1],
    engines: [undefined, {}, "0.1.7", ...[...ranges, ">=0 ".repeat(33)].map((t3) => ({ t3 }))],
    server: ["server.js", ...paths],
    web: ["", ...paths],
    settingsSchema: ["object", []],
    permissions: ["net", [""], ["p".repeat(201)], Array(33).fill("net")],
  };
  for (const [field, values] of Object.entries(wrong)) {
    const words = new RegExp(
      `try-\\d+/t3-plugin\\.json: "${field}[.\\w]*" is (missing|not valid)\\. (It must be|Add) `,
    );
    for (const value of values)
      await expect(install({ [field]: value }), `${field}: ${JSON.stringify(value)}`).rejects.toThrow(words);
  }
  await expect(install({ server: "gone.cjs" })).rejects.toThrow(/"server" names gone\.cjs.*Build/);
  await expect(install({ web: "node_modules/a/web.js" })).rejects.toThrow("leaves out node_modules");
  for (const settingsSchema of [{ type: "thing" }, { $ref: "#/none" }, { pattern: "(" }])
    await expect(install({ settingsSchema })).rejects.toThrow('"settingsSchema" cannot be used');
  expect(await addedPlugins(bridge)).toEqual([]);
});

test("values at each limit are accepted, and unknown keys are noted", async () => {
  const { install } = await installer();
  const shown = {
    id: `a-1${"a".repeat(29)}`,
    name: "é".repeat(80),
    version: "1.0.0-beta.1+build.5",
    description: "d".repeat(500),
    permissions: Array(32).fill("p".repeat(200)),
  };
  const unknown = Object.fromEntries(Array.from({ length: 18 }, (_, index) => [`key${index}`, 1]));
  expect(await install({ ...shown, ...unknown, server: "./server.cjs", web: "server.js" })).toMatchObject({
    ...shown,
    state: "disabled",
    notes: [expect.stringMatching(/"key0", .*"key15" and 2 more/)],
  });
});

test("engines.t3 is answered as 0.1.7", async () => {
  const { install } = await installer();
  for (const t3 of [">=0.1.6", "0.1.7", "=v0.1.7", "^0.1.5", "^0.1", ">0.1 <0.2", "<=0.1.7", "^2 || >=0"])
    await expect(install({ engines: { t3 } }), t3).resolves.toMatchObject({ error: null });
  for (const t3 of ["0.1", ">0.1.7", "<0.1.7", "^0.0.3", "^0.1.8", ">=0.1 <0.1.7", "^1 || 0.2"])
    await expect(install({ engines: { t3 } }), t3).rejects.toThrow(`asks for T3 Code ${t3}, and Trestle`);
});

test("a manifest is read as editors save it, or refused with the cause", async () => {
  const { installText } = await installer();
  const text = JSON.stringify(manifest("cafe", { name: "Café" }), null, 2);
  expect(await installText(`\uFEFF\r\n${text.replaceAll("\n", "\r\n")}\r\n`)).toMatchObject({ name: "Café" });
  const refusals = [
    [Buffer.from(text, "latin1"), "not UTF-8"],
    [Buffer.from(`\uFEFF${text}`, "utf16le"), "not UTF-8"],
    ['{\n"id": "a",\n}', "line 3, column 1"],
    ["", "not valid JSON"],
    ["[]", "must hold a JSON object"],
    [text.padEnd(64 * 1024 + 1), "at most 64 KiB"],
    ['{"id": "org.example", "apiVersion": 1, "main": "a.js"}', /another plugin system.*"apiVersion"/],
    [JSON.stringify(manifest("a", { engines: { vscode: "^1" } })), /another plugin system.*engines\.vscode/],
  ];
  for (const [content, words] of refusals) await expect(installText(content)).rejects.toThrow(words);
});

test("a linked plugin whose range or schema stops fitting does not start, and says why", async () => {
  const bridge = await startBridge();
  const { id } = await runPlugin(bridge, "strict", { server: ";" }, "link");
  const breakages = {
    "engines.t3": { engines: { t3: ">=9" } },
    settingsSchema: { settingsSchema: { type: 1 } },
  };
  for (const [field, fields] of Object.entries(breakages)) {
    writePlugin(bridge, id, { server: ";", ...fields });
    const error = expect.stringContaining(`"${field}"`);
    expect(await bridge.api.plugins.reload.mutate({ id })).toMatchObject({ state: "failed", error });
  }
});

test("styles and themes are a whole plugin, offered only while it is on", async () => {
  const bridge = await startBridge();
  const theme = JSON.stringify({ name: "Dusk", appearance: "dark", canvas: "#101820", accent: "teal" });
  const files = {
    "styles/b.css": "b{}",
    "styles/a.css": "a{}",
    "themes/dusk.json": theme,
    "themes/x.json": "",
  };
  const { id, row, call } = await runPlugin(bridge, "dusk", { files });
  expect(await row()).toMatchObject({
    ui: { web: false, look: true },
    notes: [expect.stringContaining("themes/x.json is skipped")],
  });
  const guest = await connectAs(bridge, { role: "guest" });
  expect(await guest.plugins.look.query({ id })).toMatchObject({
    styles: [{ css: "a{}" }, { css: "b{}" }],
    themes: [{ id: "dusk" }],
  });
  await expect(call("any")).rejects.toThrow("no server half");
  expect(await bridge.api.plugins.disable.mutate({ id })).toMatchObject({ ui: null });
  await expect(guest.plugins.look.query({ id })).rejects.toThrow("not running");
});

test("the web half and its assets are served, and no other file", async () => {
  const bridge = await startBridge();
  const files = { "assets/a b/é.svg": "<svg/>", "private.txt": "no" };
  const { folder } = await runPlugin(bridge, "art", { web: "export default {};", files }, "link");
  symlinkSync("../private.txt", join(folder, "assets/link"));
  await runPlugin(bridge, "no-web", { files });
  const { token } = await bridge.api.access.createToken.mutate({ role: "guest" });
  const get = (path) => http(bridge, "GET", `/api/plugins/${path}`, { token });
  const picture = `assets/${encodeURI("a b/é.svg")}`;
  expect(await get("art/web.js")).toEqual({ status: 200, body: "export default {};" });
  expect(await get(`art/${picture}`)).toEqual({ status: 200, body: "<svg/>" });
  for (const path of ["art/assets/..%2Fprivate.txt", "art/assets/link", "no-web/web.js", `no-web/${picture}`])
    expect(await get(path), path).toMatchObject({ status: 404 });
});
