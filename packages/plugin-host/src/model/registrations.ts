import type {
  AcpAgent,
  Hooks,
  Instructions,
  RouteOptions,
  ScheduleOptions,
  SlashCommandOptions,
} from "@trestle/protocol/plugin-api/members";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";

const MOST_REGISTRATIONS = 256;

interface Options extends Record<keyof Hooks, unknown> {
  "slashCommands.register": SlashCommandOptions;
  "agents.addInstructions": Instructions;
  "providers.registerAcpAgent": AcpAgent;
  schedule: ScheduleOptions;
  "http.route": RouteOptions;
}

export type Member = keyof Options;

/** `handler` is what its backend knows it by. */
export type Registration<Name extends Member = Member> = {
  [One in Name]: Options[One] & { member: One; handler: string };
}[Name];

/** What users, or senders, know it by. */
export function nameOf(registration: Registration): string | undefined {
  if ("name" in registration) return registration.name;
  if ("path" in registration) return registration.path;
  return "id" in registration ? registration.id : undefined;
}

/** What one run of a backend has registered. */
export class Registrations {
  readonly changes = new Changes();
  private list: Registration[] = [];

  get all(): readonly Registration[] {
    return this.list;
  }

  of<Name extends Member>(member: Name): Registration<Name>[] {
    return this.list.filter((each) => each.member === member) as Registration<Name>[];
  }

  /** It takes the place of that member's earlier one with the same handler. */
  add(added: Registration): void {
    const others = this.list.filter(
      ({ member, handler }) => member !== added.member || handler !== added.handler,
    );
    const name = nameOf(added);
    if (name !== undefined && others.some((each) => each.member === added.member && nameOf(each) === name))
      throw new Refusal("CONFLICT", `${added.member} already has "${name}".`);
    if (others.length >= MOST_REGISTRATIONS)
      throw new Refusal("PAYLOAD_TOO_LARGE", `A plugin can register ${MOST_REGISTRATIONS} things.`);
    this.set([...others, added]);
  }

  remove(handler: string): void {
    this.set(this.list.filter((each) => each.handler !== handler));
  }

  clear(): void {
    this.set([]);
  }

  private set(list: Registration[]): void {
    this.list = list;
    this.changes.notify();
  }
}
