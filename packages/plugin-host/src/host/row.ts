import type { Plugin, PluginUi } from "@trestle/protocol/plugin";
import type { Described } from "@trestle/protocol/plugin-requests";
import type { DescribedFolder } from "../formats/formats.ts";
import type { Tool } from "../model/backend.ts";
import { explainCapability, ungranted } from "../model/capabilities.ts";
import { widening } from "../model/sandbox.ts";
import type { PluginRecord } from "../model/workbench.ts";
import type { BundledPlugin } from "./packages/bundled.ts";

interface RowSources extends Pick<Plugin, "state" | "error" | "notes" | "sandbox"> {
  record: PluginRecord;
  description: DescribedFolder | null;
  bundled: BundledPlugin | undefined;
  described: Described;
  tools: Tool[];
}

/** A plugin as clients see it. */
export function rowOf(sources: RowSources): Plugin {
  const { record, description, bundled, state, error, sandbox } = sources;
  const { id, format, enabled, linked, location, granted, failedVersion } = record;
  const { name, version } = bundled ?? record;
  const { capabilities = [] } = description ?? bundled ?? {};
  const cameBack = failedVersion
    ? [`Version ${failedVersion} could not start, so ${version} is back with its settings. The log says why.`]
    : [];
  return {
    id,
    name,
    version,
    format,
    state,
    error,
    description: (bundled ?? description)?.description ?? null,
    enabled: enabled || state === "waiting",
    linkedPath: linked ? location : null,
    bundled: bundled !== undefined,
    permissions: [...capabilities.map(explainCapability), ...(description?.permissions ?? [])],
    capabilities,
    newPermissions: [
      ...ungranted(granted, capabilities).map(explainCapability),
      ...(sandbox && !sandbox.isChosen ? widening(record.agreedNeeds, sandbox.declared) : []),
    ],
    sandbox,
    previousVersion: record.previous?.version ?? null,
    notes: [...sources.notes, ...cameBack, ...(description?.notes ?? [])],
    hasSettings: Boolean(description?.settings),
    tools: sources.tools.map((tool) => ({ name: tool.name, access: tool.access })),
    ui: state === "running" ? uiOf(sources) : null,
  };
}

function uiOf({ record: { revision, unproven }, description, described }: RowSources): PluginUi {
  const look = description !== null && description.look.styles.length + description.look.themes.length > 0;
  const { sidecar } = description ?? {};
  const planeai = sidecar && {
    apiVersion: sidecar.apiVersion,
    contributions: sidecar.ui_contributions,
    providers: sidecar.providers,
  };
  return {
    revision,
    onTrial: unproven.includes("ui"),
    web: Boolean(description?.web),
    look,
    ...described,
    planeai,
  };
}
