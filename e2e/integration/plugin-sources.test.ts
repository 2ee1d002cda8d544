import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { expect, test } from "vitest";
import { ROOT } from "../support/bridge.ts";
import { addedPlugins, connectAs, pluginFiles, pluginHandle, writePlugin } from "../support/plugins.ts";
import { configureGit } from "../support/review.ts";
import { PROGRAM, writeSidecar } from "../support/sidecars.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";

const HOOKS = ["preinstall", "install", "postinstall", "prepare"];

/** A plugin whose scripts would each leave a mark. */
function withScripts(bridge, version) {
  const mark = join(bridge.folder, "ran");
  const scripts = Object.fromEntries(HOOKS.map((name) => [name, `touch ${mark}`]));
  const files = {
    "package.json": JSON.stringify({ name: "weather", version, scripts }),
    "hooks/post-checkout": `#!/bin/sh\ntouch ${mark}\n`,
    ".gitattributes": "*.cjs filter=build\n",
  };
  return { mark, parts: { version, server: `method("version", () => "${version}");`, files } };
}

function pack(bridge, folder, ...names) {
  const file = join(bridge.folder, "plugin é.tgz");
  execFileSync("tar", ["czf", file, "-C", folder, ...names]);
  return file;
}

const leftovers = (bridge) => readdirSync(join(bridge.home, "plugins/staging"), { recursive: true }).slice(1);

test("a .tgz installs from its top or its one folder, and none of its scripts runs", async () => {
  const bridge = await startBridge();
  const { mark, parts } = withScripts(bridge, "1.0.0");
  const folder = writePlugin(bridge, "weather", parts);
  await bridge.json("plugin", "install", pack(bridge, folder, "."));
  await bridge.json("plugin", "enable", "weather");

  writePlugin(bridge, "weather", withScripts(bridge, "2.0.0").parts);
  await bridge.json("plugin", "install", pack(bridge, join(folder, ".."), "weather"));
  expect(await pluginHandle(bridge, "weather").call("version")).toBe("2.0.0");
  expect(existsSync(mark)).toBe(false);

  const sidecar = writeSidecar(bridge, "car");
  chmodSync(join(sidecar, PROGRAM), 0o644);
  await bridge.json("plugin", "install", pack(bridge, sidecar, "."));
  expect(await bridge.json("plugin", "enable", "car")).toMatchObject({ state: "running" });
  expect(leftovers(bridge)).toEqual([]);
});

test("a bad archive is refused with its cause, and leaves nothing", async () => {
  const bridge = await startBridge();
  const file = join(bridge.folder, "bad.tgz");
  const install = (path) => bridge.api.plugins.install.mutate({ path });
  const entry = (fields) => {
    const header = new Header({ type: "File", mode: 0o644, size: 0, ...fields });
    header.encode();
    return gzipSync(Buffer.concat([header.block, Buffer.alloc(1024)]));
  };
  const folder = writePlugin(bridge, "weather", { files: { noise: randomBytes(200_000) } });
  const marker = join(bridge.folder, "marker");
  const contents = [
    ["<html>Not found</html>", "cannot be unpacked"],
    ["", "cannot be unpacked"],
    [readFileSync(pack(bridge, folder, ".")).subarray(0, 100_000), "cannot be unpacked"],
    [entry({ path: "../../../../../marker" }), "cannot be unpacked"],
    [entry({ path: marker }), "cannot be unpacked"],
    [entry({ path: "huge", size: 3 * 2 ** 30 }), "more than 2048 MiB"],
    [entry({ path: "README.md" }), "has no t3-plugin.json"],
  ];
  for (const [content, words] of contents) {
    writeFileSync(file, content);
    await expect(install(file), words).rejects.toThrow(words);
  }
  expect(existsSync(marker)).toBe(false);

  writePlugin(bridge, "other");
  await expect(install(pack(bridge, join(folder, ".."), "."))).rejects.toThrow("several plugins");
  symlinkSync(join(bridge.home, "config.json"), join(folder, "link"));
  await expect(install(pack(bridge, folder, "."))).rejects.toThrow(/cannot be unpacked|leads out/);
  await expect(install(join(bridge.folder, "absent.tgz"))).rejects.toThrow("no file at");
  await expect(install(join(folder, "noise"))).rejects.toThrow("a folder, a .tgz or a git URL");
  expect(await addedPlugins(bridge)).toEqual([]);
  expect(leftovers(bridge)).toEqual([]);
});

test("a git URL installs its head or a ref, and no script, hook or filter of it runs", async () => {
  const bridge = await startBridge();
  const { mark, parts } = withScripts(bridge, "1.0.0");
  const repository = bridge.makeRepository("weather", pluginFiles("weather", parts));
  bridge.git(repository, "tag", "v1");
  const first = bridge.git(repository, "rev-parse", "HEAD");
  bridge.writeFolder("weather", pluginFiles("weather", withScripts(bridge, "2.0.0").parts));
  chmodSync(join(repository, "hooks/post-checkout"), 0o755);
  bridge.git(repository, "commit", "--all", "--message", "Second");
  configureGit(bridge, '[core]\nhooksPath = hooks\n[filter "build"]\nsmudge = sh hooks/post-checkout\n');
  const url = `file://${repository}`;

  for (const [source, version] of [
    [url, "2.0.0"],
    [`git+${url}#v1`, "1.0.0"],
    [`${url}#main`, "2.0.0"],
    [`${url}#${first}`, "1.0.0"],
  ])
    expect(await bridge.json("plugin", "install", source)).toMatchObject({ version, state: "disabled" });
  expect(existsSync(mark)).toBe(false);

  const unbuilt = bridge.makeRepository("unbuilt", {
    "t3-plugin.json": pluginFiles("a", parts)["t3-plugin.json"],
  });
  const mistakes = [
    [`${url}#absent`, "couldn't find remote ref"],
    [`${url}#--upload-pack=sh`, "is not the name of a branch"],
    [`${url}-gone`, "could not be fetched"],
    [`${url}/weather.tgz`, "Download it"],
    [`file://${unbuilt}`, "Build the plugin first"],
  ];
  for (const [path, words] of mistakes)
    await expect(bridge.api.plugins.install.mutate({ path })).rejects.toThrow(words);
  const withToken = await bridge.cli([
    "plugin",
    "install",
    `http://me:hunter2@127.0.0.1:${bridge.port}/a.git`,
  ]);
  expect(withToken.stderr).toContain("could not be fetched");
  expect(withToken.stderr).not.toContain("hunter2");
  expect(leftovers(bridge)).toEqual([]);
});

test("Discover asks the owner's gh for the topic's public repositories, and gives links only", async () => {
  const bridge = scratchBridge({ extra_path_dirs: [join(ROOT, "e2e/fixtures/gh")] });
  await bridge.start();
  expect(await bridge.cli(["plugin", "discover"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("gh auth login"),
  });
  const found = {
    fullName: "acme/weather",
    description: "",
    url: "https://github.test/acme/weather",
    stargazersCount: 3,
  };
  const folder = bridge.writeFolder("github", {
    "repos.json": JSON.stringify([found, { ...found, url: "javascript:alert(1)" }]),
  });
  expect(await bridge.json("plugin", "discover")).toEqual([
    { name: "acme/weather", description: "", url: found.url, stars: 3 },
  ]);
  expect(readFileSync(join(folder, "searched"), "utf8").replaceAll("\n", " ")).toContain(
    "--topic=planeai --visibility=public --archived=false --include-forks=false --sort=stars --order=desc --limit=100",
  );
  await expect((await connectAs(bridge, { role: "guest" })).plugins.discover.query()).rejects.toThrow();
});
