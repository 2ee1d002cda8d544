import fc from "fast-check";
import { expect, test } from "vitest";
import { keyPrefix } from "./keys.ts";
import { briefFor, render } from "./templates.ts";

const RUNS = { seed: 12, numRuns: 200 };
const anyText = fc.string({ unit: "grapheme", maxLength: 255, size: "max" });
const task = {
  key: "APP-12",
  title: "  Fix: the_Login (v2)! ",
  status: "todo",
  description: "{key} $& {title}",
  priority: 3,
  blockedBy: ["APP-1", "APP-2"],
};

test.each([
  ["{key:lower}/{title:slug}", "app-12/fix-the_login-v2"],
  ["{status:upper} {priority} {blocked_by}", "TODO 3 APP-1, APP-2"],
  ["{description}", "{key} $& {title}"],
  ["[{unknown}{constructor}] {key:reverse}", "[] APP-12"],
  ['{ "json": true }', '{ "json": true }'],
])("%s renders as %s", (template, expected) => expect(render(template, task)).toBe(expected));

test("any title gives a name and a branch that fit", () => {
  const property = fc.property(anyText, (title) => {
    const { name, branch } = briefFor({ ...task, title }, undefined);
    expect(branch).toMatch(/^app-12(\/[a-z0-9_]+(-[a-z0-9_]+)*)?$/);
    expect(name.length <= 200 && name.isWellFormed()).toBe(true);
    const raw = briefFor({ ...task, title }, { templates: { branch: "{title}" } }).branch;
    expect(Buffer.byteLength(raw)).toBeLessThanOrEqual(200);
  });
  fc.assert(property, RUNS);
});

test.each([
  ["trestle", "TRE"],
  ["my-cool_web app", "MCWA"],
  ["go", "GO"],
  [".élan", "ELA"],
  ["-api-", "API"],
  ["日本語", "TASK"],
])("the project %s has the prefix %s", (name, prefix) => expect(keyPrefix(name)).toBe(prefix));

test("any project's name gives a prefix that keys accept", () => {
  fc.assert(
    fc.property(anyText, (name) => /^[A-Z0-9]+$/.test(keyPrefix(name))),
    RUNS,
  );
});
