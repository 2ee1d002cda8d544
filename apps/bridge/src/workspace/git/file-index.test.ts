import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { skipLoginShell } from "../../platform/login-environment.ts";
import { readSurroundings } from "../checkpoints/surroundings.ts";
import { FileIndex } from "./file-index.ts";
import { FolderWatch } from "./folder-watch.ts";

const FILES = [
  "a.txt",
  "é b.txt",
  "src/one.txt",
  "src/two.log",
  "src/deep/three.txt",
  "src/new.txt",
  "fresh/four.txt",
];

function openRepository() {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "trestle-index-")));
  const folder = join(top, "app");
  vi.stubEnv("HOME", top).stubEnv("XDG_CONFIG_HOME", top);
  skipLoginShell();
  const write = (path, text) => {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], {
      cwd: folder,
      stdio: "pipe",
    });
  for (const path of [...FILES.slice(0, 5), "src/stays.txt"]) write(path, `${path}\n`);
  write(".gitignore", "*.log\n");
  write(".gitattributes", "*.txt text\n");
  for (const line of ["init", "add --all", "commit -m First"]) git(...line.split(" "));
  const checkout = { root: folder, folder, prefix: "", gitFolder: join(folder, ".git"), env: {} };
  const watch = new FolderWatch(checkout);
  onTestFinished(() => [watch.close(), vi.unstubAllEnvs(), fs.rmSync(top, { recursive: true })]);
  const pairs = ["exact", "converted"].map((form) => ({
    watched: new FileIndex(checkout, form, join(top, `watched-${form}`), { watch }),
    scanned: new FileIndex(checkout, form, join(top, `scanned-${form}`)),
  }));
  return { checkout, git, pairs, top, write, at: (path) => join(folder, path) };
}

const onLinux = test.runIf(process.platform === "linux");

onLinux("a reading by the watcher is the same as a scan, whatever has happened", async () => {
  const { at, checkout, git, pairs, top, write } = openRepository();
  const edit = (path, text) => write(path, `${text}\n`);
  const steps = [
    ...Array(8).fill(edit),
    (path, text) => [write(`${path}.tmp`, text), fs.renameSync(at(`${path}.tmp`), at(path))],
    (path) => fs.rmSync(at(path)),
    (path) => fs.renameSync(at(path), at("src/new.txt")),
    (path, text) => write(path, `${text}\r\n`),
    (path) => write(path, Buffer.alloc(1_100_000, "x")),
    (path, text) => fs.chmodSync(at(path), text.length % 2 ? 0o755 : 0o600),
    (path) => [fs.rmSync(at(path)), fs.symlinkSync("a.txt", at(path))],
    (_, text) => [fs.rmSync(at("src/deep"), { recursive: true }), write("src/deep/three.txt", text)],
    (path) => write(".gitignore", `*.log\n${path}\n`),
    (path) => fs.writeFileSync(join(top, ".gitconfig"), `[core]\nexcludesFile = ${top}/mine\n# ${path}`),
    (path) => fs.writeFileSync(join(top, "mine"), `${path}\n`),
    (path) => git("add", "--force", path),
    (path) => git("rm", "--cached", path),
  ];
  const step = fc.tuple(fc.constantFrom(...steps), fc.constantFrom(...FILES), fc.string());
  const seen = async (reading) => {
    const { followed, state, unusual } = await readSurroundings(checkout, reading);
    const filesIn = (found) => [...found].flatMap(([path, stats]) => (stats.isFile() ? path : [])).sort();
    const ignored = filesIn(followed);
    return {
      tree: reading.tree,
      state,
      ignored,
      unusual: filesIn(unusual).filter((path) => !ignored.includes(path)),
    };
  };
  let [patched, last] = [0, undefined];
  for (const [change, path, text] of fc.sample(step, {
    seed: 1,
    numRuns: Number(process.env.TRESTLE_SOAK_TREES ?? 50),
  })) {
    try {
      change(path, text);
    } catch {
      // The file is not there at the moment.
    }
    const [exact, converted] = pairs;
    const reading = await exact.watched.read("watched");
    patched += Number(reading.sinceScan === last?.sinceScan && reading.tree !== last?.tree);
    last = reading;
    expect(await seen(reading), `${change} ${path}`).toEqual(await seen(await exact.scanned.read()));
    expect((await converted.watched.read("watched")).tree, `${change} ${path}`).toBe(
      (await converted.scanned.read()).tree,
    );
  }
  expect(patched).toBeGreaterThan(5);
});

onLinux("an edit behind more events than the kernel holds is not missed", async () => {
  const {
    at,
    pairs: [{ scanned, watched }],
    write,
  } = openRepository();
  await watched.read();
  for (let count = 0; count < 20_000; count++) fs.utimesSync(at(FILES[count % 2]), 1, count);
  write("src/one.txt", "Behind the flood\n");
  expect((await watched.read("watched")).tree).toBe((await scanned.read()).tree);
});
