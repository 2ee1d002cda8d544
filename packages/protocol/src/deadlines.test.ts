import { expect, test } from "vitest";
import { Deadlines, describeDeadline } from "./deadlines.ts";

test("a server half has the deadlines of its format, unless the user sets others", () => {
  const { plugin_start, plugin_call, plugin_tool, plugin_hang } = Deadlines.parse(undefined);
  expect([plugin_start, plugin_call, plugin_tool, plugin_hang].map(describeDeadline)).toEqual([
    "30 seconds",
    "30 seconds",
    "5 minutes",
    "20 seconds",
  ]);
});
