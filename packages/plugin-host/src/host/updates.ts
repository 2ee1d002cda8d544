// An update keeps the record that it replaces, with a snapshot. To go back is to store that record again.
import { randomUUID } from "node:crypto";
import { Refusal } from "@trestle/protocol/refusal";
import { settlesWithin } from "@trestle/system/deadline";
import type { PluginRecord } from "../model/workbench.ts";
import type { HostedPlugin } from "./hosted-plugin.ts";

const TRIAL_MS = 3000;

/** The record, and then those that it can go back to. */
export const versionsOf = (record: PluginRecord | null): PluginRecord[] =>
  record ? [record, ...versionsOf(record.previous)] : [];

/** The stored record names the new copy only after its trial, so a crash before that brings the old one back. */
export async function update(plugin: HostedPlugin, location: string): Promise<void> {
  if (location === plugin.record.location) return plugin.reload();
  let before = plugin.record;
  try {
    await plugin.stop();
    plugin.save({ snapshot: before.snapshot ?? plugin.snapshots.take() });
    before = plugin.record;
    // One that was never on has not been agreed to, and so must not come on by itself.
    const unproven: PluginRecord["unproven"] = before.granted ? ["backend", "ui"] : [];
    await plugin.reload({ location, previous: before, snapshot: null, unproven });
    const failure = plugin.shouldRun ? await tryBackend(plugin) : null;
    if (failure !== null || (plugin.shouldRun && plugin.supervisor.state !== "running")) {
      const outcome = `${before.name} ${plugin.record.version} could not start, so ${before.version} is kept.`;
      throw new Refusal("PRECONDITION_FAILED", `${outcome} ${failure ?? "It was stopped while starting."}`);
    }
    plugin.save({ previous: plugin.record.unproven.length > 0 ? withLastProven(before) : alone(before) });
  } catch (error) {
    await plugin.load(before);
    throw error;
  }
}

export async function rollBack(
  plugin: HostedPlugin,
  { to, failedVersion = null }: { to?: string; failedVersion?: string | null },
): Promise<void> {
  const { name, previous, enabled, granted, confinement } = plugin.record;
  if (!previous) throw new Refusal("PRECONDITION_FAILED", `${name} has no earlier version to roll back to.`);
  if (to !== undefined && to !== previous.version)
    throw new Refusal("CONFLICT", `${name} has changed, and its earlier version is now ${previous.version}.`);
  const turnedOffByUpdate = previous.enabled && plugin.row.newPermissions.length > 0;
  plugin.save({
    ...previous,
    enabled: enabled || turnedOffByUpdate,
    granted: previous.granted ?? granted,
    agreedNeeds: null,
    confinement,
    halted: null,
    revision: randomUUID(),
    failedVersion,
  });
  await plugin.load();
}

/** For an update that could not run when it was installed. Says what happened, if it has had to go back. */
export async function finishTrial(plugin: HostedPlugin): Promise<string | null> {
  const failure = plugin.record.unproven.includes("backend") ? await tryBackend(plugin) : null;
  return failure === null ? null : retreat(plugin, failure);
}

/** A browser has started the UI, or has failed to. Says what happened, if the plugin has had to go back. */
export async function judgeUi(plugin: HostedPlugin, failure: string | null): Promise<string | null> {
  if (!plugin.record.unproven.includes("ui")) return null;
  if (failure !== null) return retreat(plugin, plugin.log.errorText(failure));
  stillToProve(plugin, []);
  return null;
}

/** Why it did not start or did not stay up. A start that was called off proves nothing either way. */
async function tryBackend(plugin: HostedPlugin): Promise<string | null> {
  const { state, error, ui } = plugin.row;
  if (state !== "running") return state === "failed" ? error : null;
  const { backend } = plugin.supervisor;
  if (backend && (await settlesWithin(backend.ended, TRIAL_MS))) return backend.ended;
  const hasUi = ui?.web || ui?.planeai?.contributions.length || ui?.planeai?.providers.length;
  stillToProve(plugin, hasUi ? ["ui"] : []);
  return null;
}

function stillToProve(plugin: HostedPlugin, parts: PluginRecord["unproven"]): void {
  const unproven = plugin.record.unproven.filter((part) => parts.includes(part));
  const { previous } = plugin.record;
  plugin.save({ unproven, previous: previous && unproven.length === 0 ? alone(previous) : previous });
}

async function retreat(plugin: HostedPlugin, failure: string): Promise<string> {
  const { name, version } = plugin.record;
  await rollBack(plugin, { failedVersion: version });
  await finishTrial(plugin);
  const outcome = `${name} ${version} could not start, so ${plugin.record.version} is back. ${failure}`;
  plugin.log.add("error", outcome);
  return outcome;
}

const alone = (record: PluginRecord): PluginRecord => ({ ...record, previous: null, unproven: [] });

/** However many updates go unproven, two earlier versions are kept at most. */
function withLastProven(record: PluginRecord): PluginRecord {
  const proven = versionsOf(record).find(({ unproven }) => unproven.length === 0);
  return proven && proven !== record ? { ...record, previous: alone(proven) } : alone(record);
}
