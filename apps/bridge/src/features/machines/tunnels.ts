import type { Session } from "@trestle/protocol/access";
import { Refusal } from "@trestle/protocol/refusal";
import type { SshEnvironment } from "@trestle/protocol/ssh";
import { Changes } from "@trestle/system/changes";
import { z } from "zod";
import type { Config } from "../../platform/config.ts";
import type { Environment } from "../../records/environment.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { SshEnvironmentStore, StoredSshEnvironment } from "../../records/ssh-environments.ts";
import type { SshTools } from "../../runtime/ssh/connection.ts";
import { SshFailure } from "../../runtime/ssh/failures.ts";
import type { RemoteBridge } from "./remote-bridge.ts";
import { type Attendant, Tunnel, type TunnelKeeper } from "./tunnel.ts";

const Sessions = z.array(z.object({ id: z.string() }));

/** The environments that this bridge reaches through SSH, for its owners. */
export class Tunnels {
  readonly changes = new Changes<string>();
  private readonly byName = new Map<string, Tunnel>();
  private readonly keeper: TunnelKeeper;

  constructor(
    private readonly access: Access,
    config: Config,
    private readonly own: Environment,
    private readonly store: SshEnvironmentStore,
    tools: SshTools,
  ) {
    this.keeper = {
      ...tools,
      longestRetryMs: () => config.current.deadlines.ssh_retry,
      onChange: (name) => this.changes.notify(name),
      onReached: (environment, bridge) => {
        this.record(environment);
        void this.revokeDevices(bridge, "signed-out");
      },
    };
    for (const known of store.list()) this.byName.set(known.name, new Tunnel(known, this.keeper));
    for (const tunnel of this.byName.values()) tunnel.connect().catch(() => {});
    access.revoked.listen(() => {
      for (const { bridge } of this.byName.values())
        if (bridge) void this.revokeDevices(bridge, "signed-out");
    });
  }

  list(): SshEnvironment[] {
    return [...this.byName.values()].map(({ row }) => row);
  }

  find(name: string): SshEnvironment | undefined {
    return this.byName.get(name)?.row;
  }

  require(name: string): Tunnel {
    const tunnel = this.byName.get(name);
    if (tunnel) return tunnel;
    throw new Refusal("NOT_FOUND", `No environment is called "${name}". "trestle env list" shows them.`);
  }

  bridgeOf(name: string): RemoteBridge {
    const { bridge, row } = this.require(name);
    if (bridge && row.state !== "incompatible") return bridge;
    throw new Refusal("PRECONDITION_FAILED", `${name} is not connected. ${row.detail ?? ""}`.trim());
  }

  /** How the other bridge knows one of our sessions. Null for one that is not stored, such as the local CLI's. */
  deviceOf({ id, label }: Session): { id: string; label: string } | null {
    if (!this.access.list().some((session) => session.id === id)) return null;
    return { id: `${this.own.id}:${id}`, label: `${label}, through ${this.own.name}` };
  }

  async add(name: string, destination: string, attendant: Attendant): Promise<SshEnvironment> {
    if (this.byName.has(name) || [this.own.name, "main"].includes(name))
      throw new Refusal("CONFLICT", `An environment is called "${name}" already. Choose another name.`);
    const tunnel = new Tunnel({ name, destination }, this.keeper);
    this.byName.set(name, tunnel);
    try {
      await tunnel.setUp(attendant);
      return tunnel.row;
    } catch (error) {
      await this.forget(tunnel);
      throw error;
    }
  }

  /** Trestle stays installed and running there. */
  async remove(name: string): Promise<SshEnvironment> {
    const tunnel = this.require(name);
    if (tunnel.bridge) await this.revokeDevices(tunnel.bridge, "all");
    await this.forget(tunnel);
    return { ...tunnel.row, state: "offline" };
  }

  async close(): Promise<void> {
    await Promise.all([...this.byName.values()].map((tunnel) => tunnel.close()));
  }

  private async forget(tunnel: Tunnel): Promise<void> {
    const { name } = tunnel.row;
    await tunnel.close();
    if (this.byName.get(name) !== tunnel) return;
    this.store.remove(name);
    this.byName.delete(name);
    this.changes.notify(name);
  }

  private record(environment: StoredSshEnvironment): void {
    const { destination, environmentId, name } = environment;
    const same = this.list().find((other) => other.environmentId === environmentId && other.name !== name);
    if (same) throw new SshFailure(`${destination} leads to ${same.name}, which is added already.`, true);
    if (environmentId === this.own.id)
      throw new SshFailure(`${destination} leads to this very Trestle.`, true);
    this.store.save(environment);
  }

  /** A device that was signed out here must get no more notifications from there. */
  private async revokeDevices(bridge: RemoteBridge, which: "all" | "signed-out"): Promise<void> {
    const prefix = `${this.own.id}:`;
    try {
      const theirs = Sessions.parse(await bridge.call("query", "access.list"));
      const kept = which === "all" ? [] : this.access.list().map(({ id }) => prefix + id);
      for (const { id } of theirs)
        if (id.startsWith(prefix) && !kept.includes(id))
          await bridge.call("mutation", "access.revoke", { id });
    } catch {
      // The next connection tries again.
    }
  }
}
