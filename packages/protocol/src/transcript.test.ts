import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEvent } from "./transcript.ts";

const set = (text) => ({ type: "set", body: { type: "agent", text } });
const append = (text) => ({ type: "append", text });
const logOf = (changes) => changes.map((change, at) => ({ seq: at + 1, item: 1, at, change }));
const fold = (events) => events.reduce(applyEvent, undefined);

test("appends join, and a replacement keeps the item's id and time", () => {
  expect(fold(logOf([set("a"), append("b"), append("c")])).body.text).toBe("abc");
  expect(fold(logOf([set("a"), append("b"), set("z")]))).toEqual({
    id: 1,
    seq: 3,
    at: 0,
    body: set("z").body,
  });
});

test("an append with no text to join changes nothing", () => {
  expect(fold(logOf([append("a")]))).toBeUndefined();
  const plan = { type: "plan", steps: [] };
  expect(fold(logOf([{ type: "set", body: plan }, append("a")])).body).toEqual(plan);
});

test("resuming from any earlier point gives the same item", () => {
  const changes = fc.array(fc.oneof(fc.string().map(set), fc.string().map(append)));
  fc.assert(
    fc.property(changes, fc.nat(), fc.nat(), (rest, first, second) => {
      const log = logOf([set(""), ...rest]);
      const droppedAt = first % (log.length + 1);
      const resumedAt = second % (droppedAt + 1);
      expect(fold([...log.slice(0, droppedAt), ...log.slice(resumedAt)])).toEqual(fold(log));
    }),
    { seed: 1 },
  );
});
