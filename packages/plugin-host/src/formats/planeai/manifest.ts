import { isJsonObject } from "@trestle/protocol/json";
import type { Placement } from "@trestle/protocol/planeai";
import { Refusal } from "@trestle/protocol/refusal";
import type { z } from "zod";
import type { Capability } from "../../model/capabilities.ts";
import { NEWEST_API } from "./limits.ts";
import { apiName, ManifestSchema } from "./manifest-schema.ts";

export type Manifest = z.infer<typeof ManifestSchema> & {
  /** The number in `host_api_version`. */
  apiVersion: number;
};

const CAPABILITY_SINCE: Partial<Record<Capability, number>> = {
  providers: 3,
  "sessions.start": 4,
  tools: 6,
  "tasks.sync": 7,
};
const PLACEMENT_SINCE: Partial<Record<Placement, number>> = { dialog: 4, interaction: 7 };
const WITH_SHORTCUT: Placement[] = ["main-pane", "dialog", "session.panel"];
const LONGEST_TOOL_NAME = 50;

/** `file` is the manifest's path as the user knows it. */
export function parseManifest(file: string, json: unknown): Manifest {
  const refuse = (problems: string[]): never => {
    const lines = problems.slice(0, 10).map((problem) => `${problem.slice(0, 500)}.`);
    throw new Refusal("BAD_REQUEST", `${file}:${lines.length > 1 ? "\n" : " "}${lines.join("\n")}`);
  };
  if (!isJsonObject(json)) return refuse(["It must hold a JSON object"]);
  const apiVersion = Number(
    /^"planeai\.plugin-host\.v(\d+)"$/.exec(JSON.stringify(json.host_api_version))?.[1],
  );
  // First, since a newer manifest would otherwise be refused for the keys that its version adds.
  if (apiVersion > NEWEST_API) {
    refuse([
      `"host_api_version" is ${json.host_api_version}, and the newest that this Trestle runs is ${apiName(NEWEST_API)}. Update Trestle, or use an earlier version of the plugin`,
    ]);
  }
  const parsed = ManifestSchema.safeParse(json, { reportInput: true });
  if (!parsed.success) return refuse(parsed.error.issues.flatMap(explain));
  const manifest = { ...parsed.data, apiVersion };
  const problems = [
    ...versionProblems(manifest),
    ...pairProblems(manifest),
    ...contributionProblems(manifest),
  ];
  return problems.length > 0 ? refuse(problems) : manifest;
}

function explain(issue: z.core.$ZodIssue): string[] {
  const { path, input, message } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) =>
      key === "ui_entrypoint"
        ? '"ui_entrypoint" is no longer read. Declare "ui_contributions" instead'
        : `"${[...path, key].join(".")}" is an unknown field. Remove it, or correct its spelling`,
    );
  }
  const field = `"${path.join(".")}"`;
  if (input === undefined) return [`${field} is missing. It ${message}`];
  if (input instanceof Object) return [`${field} ${message}`];
  return [`${field} is ${JSON.stringify(input).slice(0, 100)}. It ${message}`];
}

function versionProblems({
  apiVersion,
  capabilities,
  ui_contributions,
  background_service,
}: Manifest): string[] {
  const needs = (what: string, since = 1): string[] =>
    since > apiVersion ? [`${what} needs "host_api_version" to be ${apiName(since)} or later`] : [];
  return [
    ...capabilities.flatMap((name) => needs(`The capability "${name}"`, CAPABILITY_SINCE[name])),
    ...ui_contributions.flatMap(({ placement }) =>
      needs(`The placement "${placement}"`, PLACEMENT_SINCE[placement]),
    ),
    ...(background_service?.timeout_ms ? needs('"background_service.timeout_ms"', 8) : []),
  ];
}

function pairProblems(manifest: Manifest): string[] {
  const unpaired = (["providers", "tools"] as const).flatMap((name) => {
    const declared = manifest[name].length > 0;
    if (declared === manifest.capabilities.includes(name)) return [];
    return declared
      ? `"${name}" needs the capability "${name}"`
      : `The capability "${name}" needs at least one entry in "${name}"`;
  });
  const tooLong = manifest.tools
    .map(({ name }) => `${manifest.id}_${name}`)
    .filter((name) => name.length > LONGEST_TOOL_NAME)
    .map(
      (name) => `The tool that agents would see as "${name}" has more than ${LONGEST_TOOL_NAME} characters`,
    );
  return [...unpaired, ...tooLong];
}

function contributionProblems({ ui_contributions: all }: Manifest): string[] {
  return all.flatMap(({ placement, order, shortcut }, index) => {
    const field = (name: string): string => `"ui_contributions.${index}.${name}"`;
    const problems: string[] = [];
    if (order !== null && !placement.startsWith("sidebar."))
      problems.push(`${field("order")} is only for the sidebar's placements`);
    if (shortcut !== null && !WITH_SHORTCUT.includes(placement))
      problems.push(`${field("shortcut")} is only for ${WITH_SHORTCUT.join(", ")}`);
    if (shortcut !== null && all.findIndex((other) => other.shortcut === shortcut) < index)
      problems.push(`${field("shortcut")} is ${shortcut}, which an earlier contribution has too`);
    return problems;
  });
}
