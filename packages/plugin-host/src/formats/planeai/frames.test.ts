import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, FrameReader, Violation } from "./frames.ts";

const SEEDED = { seed: 20_64, numRuns: 300 };

const text = fc.string({ unit: "binary", maxLength: 40 });
const message = fc.oneof(
  fc.record({ id: fc.nat(), result: text }),
  fc.record({ id: fc.nat(), error: fc.record({ code: fc.integer(), message: text }) }),
  fc.record({ id: fc.oneof(text, fc.nat()), method: text, params: fc.array(text) }),
  fc.record({ method: text, params: text }),
);
const lines = fc.array(message.map(encodeFrame), { maxLength: 8 });
const cuts = fc.array(fc.nat(), { maxLength: 60 });

function read(bytes, where = []) {
  const points = [0, ...where.map((at) => at % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  const reader = new FrameReader();
  const frames = [];
  try {
    for (const [index, start] of points.slice(0, -1).entries())
      for (const frame of reader.read(bytes.subarray(start, points[index + 1])))
        frames.push(`${frame.text}\n`);
  } catch (error) {
    expect(error).toBeInstanceOf(Violation);
    return { frames, violation: error.message };
  }
  return { frames };
}

test("frames come out whole, wherever the bytes are split", () => {
  fc.assert(
    fc.property(lines, cuts, (frames, where) => {
      expect(read(Buffer.from(frames.join("")), where)).toEqual({ frames });
    }),
    SEEDED,
  );
});

test("garbage is a violation that costs no earlier frame, and the split makes no difference to it", () => {
  const garbage = fc
    .oneof(fc.uint8Array({ maxLength: 80 }), fc.json(), text)
    .map((junk) => Buffer.from(junk));
  fc.assert(
    fc.property(lines, garbage, lines, cuts, (before, junk, after, where) => {
      const bytes = Buffer.concat([Buffer.from(before.join("")), junk, Buffer.from(`\n${after.join("")}`)]);
      expect(read(bytes, where)).toEqual({ frames: before, violation: read(bytes).violation });
      expect(read(bytes).violation).toContain("It wrote:");
    }),
    SEEDED,
  );
});

test("the limit falls on the same byte for reading and writing, wherever the bytes are split", () => {
  const room = 64 * 1024 - encodeFrame({ id: 1, result: "" }).length;
  fc.assert(
    fc.property(fc.integer({ min: -3, max: 3 }), cuts, (over, where) => {
      const result = "€".repeat(1000) + "x".repeat(room - 3000 + over);
      const line = `${JSON.stringify({ jsonrpc: "2.0", id: 1, result })}\n`;
      expect(encodeFrame({ id: 1, result })).toBe(over > 0 ? null : line);
      expect(read(Buffer.from(line), where)).toEqual(
        over > 0 ? { frames: [], violation: expect.stringContaining("64 KiB") } : { frames: [line] },
      );
    }),
    { ...SEEDED, numRuns: 40 },
  );
});
