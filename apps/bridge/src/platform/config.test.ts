import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Config } from "./config.ts";

test("an allowed host may be written as a whole address", () => {
  const folder = mkdtempSync(join(tmpdir(), "trestle-config-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "config.json");
  const written = [" a.test ", "b.test:4747", "https://c.test:8443/tools/", "fd00::1"];
  writeFileSync(path, JSON.stringify({ allowed_hosts: written }));
  expect(new Config(path).current.allowed_hosts).toEqual(["a.test", "b.test", "c.test", "fd00::1"]);
});
