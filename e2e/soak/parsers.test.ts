// The sidecar frame reader has its own property tests, and the mirrored tree needs a browser.
import { Refusal } from "@trestle/protocol/refusal";
import { canBothHold, parseWhen } from "@trestle/protocol/when";
import fc from "fast-check";
import { expect, test } from "vitest";
import { briefFor } from "../../apps/bridge/src/features/tasks/templates.ts";
import { parseManifest as parseSidecarManifest } from "../../packages/plugin-host/src/formats/planeai/manifest.ts";
import { rangeAllows } from "../../packages/plugin-host/src/formats/t3/engine-range.ts";
import { parseTheme } from "../../packages/plugin-host/src/formats/t3/look/theme.ts";
import { parseManifest } from "../../packages/plugin-host/src/formats/t3/manifest.ts";
import { manifest } from "../support/plugins.ts";
import { api, sidecarManifest } from "../support/sidecars.ts";

const RUNS = { seed: Number(process.env.TRESTLE_SOAK_SEED ?? 1), numRuns: 1000 };

const soup = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 20 },
    )
    .map((all) => all.join(""));

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  soup("/", "..", "\\", "\0", "a", ".cjs", "#", "fff", "rgb(", "oklch(", "1e999", "none", ")", " ", ";", "}"),
  fc.constantFrom(
    undefined,
    { toString: 1 },
    JSON.parse('{"__proto__": {"id": "x"}}'),
    "x".repeat(5000),
    -1,
    1e300,
  ),
);

const pathsIn = (value) =>
  value instanceof Object
    ? Object.entries(value).flatMap(([key, inner]) => [
        [key],
        ...pathsIn(inner).map((path) => [key, ...path]),
      ])
    : [];

/** A valid document with one to three of its values replaced or removed. */
const damaged = (valid) =>
  fc
    .array(fc.tuple(fc.constantFrom(...pathsIn(valid)), oddValue), { minLength: 1, maxLength: 3 })
    .map((changes) => {
      const copy = structuredClone(valid);
      for (const [path, value] of changes) {
        const parent = path.slice(0, -1).reduce((inner, key) => inner?.[key], copy);
        if (parent instanceof Object) parent[path.at(-1)] = structuredClone(value);
      }
      return JSON.parse(JSON.stringify(copy));
    });

const T3 = manifest("demo", {
  server: "a.cjs",
  web: "a.js",
  description: "",
  permissions: ["a"],
  settingsSchema: {},
});
const PLANEAI = sidecarManifest("demo", {
  host_api_version: api(8),
  capabilities: ["providers", "tools"],
  providers: [{ id: "echo", label: "Echo", entrypoint: "chat.js" }],
  tools: [{ name: "link", description: "Links.", inputSchema: { type: "object" } }],
  ui_contributions: [{ id: "a", label: "A", placement: "dialog", entrypoint: "ui.js", shortcut: "Mod+J" }],
  background_service: { method: "tick", interval_setting: "every", default_interval_ms: 1, timeout_ms: 5000 },
});

test.each([
  ["T3", parseManifest, T3, ({ server, web }) => [server, web]],
  [
    "PlaneAI",
    parseSidecarManifest,
    PLANEAI,
    ({ backend_entrypoints, providers, ui_contributions }) => [
      ...Object.values(backend_entrypoints),
      ...[...providers, ...ui_contributions].map(({ entrypoint }) => entrypoint),
    ],
  ],
])(
  "a damaged %s manifest is refused by name, or names only files inside its folder",
  (_, parse, valid, filesOf) => {
    expect(parse("manifest.json", valid).id).toBe("demo");
    const property = fc.property(damaged(valid), (json) => {
      let parsed = null;
      try {
        parsed = parse("manifest.json", json);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        expect(error.message).toMatch(/^manifest\.json.{10,6000}$/s);
        return;
      }
      expect(parsed.id).toMatch(/^[a-z0-9][a-z0-9-]*$/);
      for (const file of filesOf(parsed).filter(Boolean)) expect(file).not.toMatch(/^\/|(^|\/)\.\.(\/|$)|\0/);
    });
    fc.assert(property, RUNS);
  },
);

test("a damaged theme is refused with a reason, or holds only values that cannot leave their declaration", () => {
  const valid = {
    name: "Dusk",
    appearance: "dark",
    canvas: "#101820",
    accent: "teal",
    radius: "6px",
    colors: { border: "#333", text: "oklch(0.9 0 0)" },
    variants: { light: { canvas: "white" } },
  };
  const property = fc.property(damaged(valid), (json) => {
    let theme = null;
    try {
      ({ theme } = parseTheme("dusk", JSON.stringify(json)));
    } catch (error) {
      expect(error.message).toMatch(/^"[\w.]+" must be |^It (needs|must hold)/);
      return;
    }
    for (const value of Object.values(theme.variables).flatMap(Object.values))
      expect(value).not.toMatch(/[;{}<\\]|url|NaN/);
  });
  fc.assert(property, { ...RUNS, numRuns: 300 });
});

test("a range agrees with comparing its numbers, and any other text is no range", () => {
  const version = fc.array(fc.nat(8), { minLength: 1, maxLength: 3 });
  const comparator = fc.tuple(fc.constantFrom("", "=", ">", ">=", "<", "<="), version);
  const holds = ([operator, [major, minor = 0, patch = 0]]) => {
    const order = Math.sign(17 - (major * 100 + minor * 10 + patch));
    return (operator || "=").includes("<=>"[order + 1]);
  };
  const range = fc.array(fc.array(comparator, { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 3,
  });
  const agrees = fc.property(range, (alternatives) => {
    const text = alternatives.map((all) =>
      all.map(([operator, numbers]) => operator + numbers.join(".")).join(" "),
    );
    return rangeAllows(text.join(" || "), "0.1.7") === alternatives.some((all) => all.every(holds));
  });
  fc.assert(agrees, RUNS);
  const noise = soup("^", ">=", "<", "||", " ", "0", "1", ".", "v", "~", "x", "-", "999999999999999");
  fc.assert(
    fc.property(noise, (text) => {
      const allowed = rangeAllows(text, "0.1.7");
      return /[~x-]/.test(text) ? allowed === null : [true, false, null].includes(allowed);
    }),
    RUNS,
  );
});

test("a when clause means what JavaScript makes of it", () => {
  const text = soup("yes ", "no ", "!", "&&", "||", "(", ")");
  const { clause } = fc.letrec((tie) => ({
    clause: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom("yes", "no", "true"),
      tie("clause").map((inner) => `!${inner}`),
      tie("clause").map((inner) => `(${inner})`),
      fc.tuple(tie("clause"), fc.constantFrom("&&", " || "), tie("clause")).map((parts) => parts.join("")),
    ),
  }));
  const property = fc.property(clause, text, (valid, noise) => {
    const meaning = new Function("yes", "no", `return ${valid}`)(true, false);
    expect(parseWhen(valid)((name) => name === "yes")).toBe(meaning);
    expect(canBothHold(valid, `!(${valid})`)).toBe(false);
    expect([undefined, true, false]).toContain(parseWhen(noise)?.(() => true));
  });
  fc.assert(property, RUNS);
});

test("any template gives a name and a branch that fit", () => {
  const template = soup(
    "{",
    "}",
    "title",
    "key",
    "description",
    ":",
    "slug",
    "upper",
    "{title}",
    "constructor",
    "$&",
  );
  const property = fc.property(
    template,
    fc.string({ unit: "binary", maxLength: 255, size: "max" }),
    (text, title) => {
      const task = { key: "APP-1", title, description: title, status: "todo", priority: 0, blockedBy: [] };
      const { branch, name } = briefFor(task, { templates: { branch: text, name: text, prompt: text } });
      expect(Buffer.byteLength(branch)).toBeLessThanOrEqual(200);
      expect(branch).not.toBe("");
      expect(name).toMatch(/^\P{Surrogate}{1,200}$/u);
    },
  );
  fc.assert(property, RUNS);
});
