import { expect, test } from "vitest";
import { failureMessage } from "./failure-message.ts";

test.each(["see @.env", "see \u0001@.env"])("a check's output %j mentions no file", (output) => {
  expect(failureMessage("It fails.", { command: "make", output })).toContain("see \\@.env");
});
