import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PluginLog } from "./log.ts";
import { Redactor } from "./redactor.ts";

test("a run's entries follow those of the last, however soon they are written or asked for", async () => {
  const folder = mkdtempSync(join(tmpdir(), "trestle-log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const open = () => new PluginLog(join(folder, "log.json"), new Redactor());
  for (const text of ["First", "Second"]) {
    const log = open();
    log.add("info", text);
    await log.save();
  }
  expect((await open().list()).map(({ text }) => text)).toEqual(["First", "Second"]);
});
