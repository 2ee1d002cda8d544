import type {
  TrestleApi,
  TrestleCapability,
  TrestleEvents,
  TrestleMembers,
} from "@trestle/protocol/plugin-api/server";
import { PluginApiError } from "../api-error.ts";
import { EVENT_CAPABILITIES, WORKER_LIMITS } from "../limits.ts";
import { checkFunction, type Handlers, isForGuest } from "./handlers.ts";
import type { Lifetime } from "./lifetime.ts";
import { Members } from "./members.ts";
import type { Requests } from "./requests.ts";
import { excess, show, toJson } from "./text.ts";

/** What the app calls when the user chooses an action, in either format. */
const ACTION_METHOD = "plugin.sessionAction";

/** They change nothing, and tell only what a guest of the environment can see anyway. */
const OPEN_TO_GUESTS = [
  "projects.list",
  "sessions.list",
  "sessions.repositoryContext",
  "tasks.read",
  "task.get",
];

interface ServerHalfParts {
  handlers: Handlers;
  lifetime: Lifetime;
  requests: Requests;
  onError(name: string, error: unknown): void;
}

/** What Trestle adds to the API: `api.trestle` with its listeners, and the typed members. */
export class Trestle {
  readonly members: Members;
  private readonly listeners = new Set<{ name: string; listener(event: unknown): unknown }>();
  private takesActions = false;

  constructor(
    private readonly capabilities: TrestleCapability[],
    private readonly parts: ServerHalfParts,
  ) {
    this.members = new Members(this.call, parts.handlers, parts.lifetime);
  }

  /** Resolves once every listener has finished. One that fails stops no other. */
  async hear(name: string, event: unknown): Promise<void> {
    await Promise.all(
      this.tell(name, event).map((told) => told.catch((error) => this.parts.onError(name, error))),
    );
  }

  createApi(): TrestleMembers & { trestle: TrestleApi } {
    return {
      ...this.members.createApi(),
      trestle: {
        capabilities: [...this.capabilities],
        call: this.call as TrestleApi["call"],
        on: (name, listener) => this.listen(name, listener as (event: unknown) => unknown),
      },
    };
  }

  private readonly call = (operation: unknown, params: unknown = null): Promise<unknown> =>
    this.parts.lifetime.whileUsable(async () => {
      if (typeof operation !== "string") throw new TypeError("trestle.call needs an operation's name.");
      if (isForGuest() && !OPEN_TO_GUESTS.includes(operation)) {
        throw new PluginApiError(
          "TrestleNotGranted",
          `"${operation}" is refused, because a guest's call set it off.`,
        );
      }
      const json = toJson(params, "The second argument");
      const tooLarge = excess(json, WORKER_LIMITS.operationBytes);
      if (tooLarge) throw new PluginApiError("TrestleInvalidParams", `The second argument ${tooLarge}`);
      return this.parts.requests.make({ name: "trestle", operation: operation.slice(0, 200), json });
    });

  private listen(name: keyof TrestleEvents, listener: (event: unknown) => unknown): () => void {
    this.parts.lifetime.requireActive();
    if (!Object.hasOwn(EVENT_CAPABILITIES, name)) {
      const names = Object.keys(EVENT_CAPABILITIES).join(", ");
      throw new TypeError(`There is no event "${show(name)}". There are: ${names}.`);
    }
    checkFunction(listener, "trestle.on");
    const needed = EVENT_CAPABILITIES[name];
    if (!this.capabilities.includes(needed))
      throw new PluginApiError("TrestleNotGranted", `To hear "${name}", the manifest must list "${needed}".`);
    if (name === "action" && !this.takesActions) {
      const act = (event: unknown): Promise<null> => Promise.all(this.tell(name, event)).then(() => null);
      this.parts.handlers.addMethod(ACTION_METHOD, act, "write");
      this.takesActions = true;
    }
    const entry = { name, listener };
    this.listeners.add(entry);
    return () => void this.listeners.delete(entry);
  }

  private tell(name: string, event: unknown): Promise<unknown>[] {
    const hearing = this.parts.lifetime.isEnding
      ? []
      : [...this.listeners].filter((one) => one.name === name);
    return hearing.map(async ({ listener }) => listener(structuredClone(event)));
  }
}
