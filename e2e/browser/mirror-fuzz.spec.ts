import { join } from "node:path";
import fc from "fast-check";
import { build } from "rolldown";
import { ROOT } from "../support/bridge.ts";
import { expect, test } from "../support/playwright.ts";

const words = (text) => fc.constantFrom(...text.split(" "));
const TAGS = words(
  "div a form input select option button img style svg use text script iframe object base meta foreignObject animate SCRIPT x-y",
);
const NAMES = words(
  "id name href src type style class onclick onerror srcdoc action formaction xlink:href is data-x aria-label HREF srcset",
);
const VALUES = words(
  "javascript:ran=1 ran=1 #x /settings //other.test data:text/html,x file image remove childNodes insertBefore attributes firstChild",
);
// Few ids, so that nodes repeat them, change kind between patches and name themselves as parents.
const placed = { id: fc.nat(12), parent: fc.nat(5) };
const Node = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      ...placed,
      tag: TAGS,
      svg: fc.nat(3).map((number) => number === 0),
      attributes: fc.array(fc.tuple(NAMES, VALUES), { maxLength: 4 }),
      value: VALUES,
    }),
  },
  fc.record({ ...placed, text: fc.constant("<img src=x onerror=ran=1>") }),
  fc.record({ ...placed, piece: words("threads unknown") }),
);

test("no series of mirrored trees throws, keeps anything stale, or lets a script in", async ({ page }) => {
  const input = join(ROOT, "apps/web/src/features/plugins/web-halves/mirror/tree.ts");
  const { output } = await build({ input, write: false, output: { format: "iife", name: "mirror" } });
  await page.addScriptTag({ content: output[0].code });
  const trees = fc.sample(fc.array(Node, { maxLength: 40, size: "max" }), { seed: 1, numRuns: 1500 });

  const { stale, markup } = await page.evaluate((json) => {
    const patch = (roots, nodes, previous) => {
      const placePiece = (name) => (name === "threads" ? document.createElement("aside") : undefined);
      return globalThis.mirror.patchTree({ roots, nodes, previous, placePiece, isAhead: () => false });
    };
    const newRoots = () => [document.createElement("div"), document.createElement("div")];
    const roots = newRoots();
    document.body.append(...roots);
    const seen = new Set();
    let drawn = new Map();
    const differing = JSON.parse(json).filter((nodes) => {
      drawn = patch(roots, nodes, drawn);
      for (const { localName, attributes } of document.querySelectorAll("body *"))
        for (const { name, value } of [{}, ...attributes]) seen.add(`<${localName} ${name}=${value}`);
      const fresh = newRoots();
      patch(fresh, nodes, new Map());
      return roots.some((root, index) => !root.isEqualNode(fresh[index]));
    });
    return { stale: differing, markup: [...seen] };
  }, JSON.stringify(trees));

  expect(stale).toEqual([]);
  expect(markup).toContain("<a href=/settings");
  const forbidden =
    /^<(script|iframe|object|base|meta|foreignObject|animate|x-y) | (on\w+|srcdoc|\w*action|srcset|is)=|(href|src)=(javascript:|\/\/|data:text)/i;
  expect(markup.filter((found) => forbidden.test(found))).toEqual([]);
  expect(await page.evaluate(() => globalThis.ran)).toBeUndefined();
});
