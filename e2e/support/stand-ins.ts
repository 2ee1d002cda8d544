import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./bridge.ts";
import { runSidecar, withProvider } from "./sidecars.ts";

const read = (path) => readFileSync(join(ROOT, "e2e/fixtures/stand-ins", path), "utf8");

/** Runs the fixture that asks of the host what the published plugin of this name does. */
export function runStandIn(bridge, name) {
  const fields = JSON.parse(read(`${name}/manifest.json`));
  const script = read(`${name}/sidecar.cjs`);
  return runSidecar(bridge, name, {
    ...fields,
    script: fields.providers ? withProvider(script).script : script,
    ui_contributions: fields.ui_contributions.map((one) => ({ label: one.id, entrypoint: "ui.js", ...one })),
    files: { "ui.js": read("draw.js") + read(`${name}/ui.js`) },
  });
}
