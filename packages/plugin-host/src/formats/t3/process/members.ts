import type {
  Hooks,
  ThreadOperations,
  TrestleMembers,
  Unregister,
} from "@trestle/protocol/plugin-api/members";
import { checkFunction, type Handlers } from "./handlers.ts";
import type { Lifetime } from "./lifetime.ts";

type Hook = Parameters<Handlers["hooks"]["set"]>[1];

// biome-ignore format: a list of names
const THREAD_OPERATIONS: (keyof ThreadOperations)[] = [
  "list", "get", "transcript", "diff", "check", "create", "sendMessage", "interrupt", "archive", "notify",
];

/** Trestle's typed members. Each is a host operation, and the host checks its arguments. */
export class Members {
  private count = 0;
  /** What was registered during activation, which fails with any of it. */
  private early: Promise<unknown>[] | null = [];

  constructor(
    private readonly call: (operation: string, params: unknown) => Promise<unknown>,
    private readonly handlers: Handlers,
    private readonly lifetime: Lifetime,
  ) {}

  async registered(): Promise<void> {
    const { early } = this;
    this.early = null;
    await Promise.all(early ?? []);
  }

  createApi(): TrestleMembers {
    const on = (member: keyof Hooks) => (hook: Hook) => this.hook(member, {}, hook);
    const threads = THREAD_OPERATIONS.map((name) => [
      name,
      (params: unknown) => this.call(`threads.${name}`, params),
    ]);
    return {
      turns: {
        afterRunCompleted: on("turns.afterRunCompleted"),
        beforeDispatch: on("turns.beforeDispatch"),
        onRuntimeRequest: on("turns.onRuntimeRequest"),
        onAlwaysAllow: on("turns.onAlwaysAllow"),
      },
      threads: { ...Object.fromEntries(threads), onAttention: on("threads.onAttention") },
      slashCommands: { register: (command, hook) => this.hook("slashCommands.register", command, hook) },
      agents: {
        addInstructions: (given) =>
          this.register("agents.addInstructions", typeof given === "string" ? { text: given } : given),
      },
      providers: { registerAcpAgent: (agent) => this.register("providers.registerAcpAgent", agent) },
      schedule: (options, hook) => this.hook("schedule", options, hook),
      http: { route: (options, hook) => this.hook("http.route", options, hook) },
    };
  }

  private hook(member: keyof Hooks, options: object, hook: Hook): Unregister {
    checkFunction(hook, member);
    return this.register(member, options, hook);
  }

  private register(member: string, options: object, hook?: Hook): Unregister {
    this.lifetime.requireActive();
    const handler = `${member} ${++this.count}`;
    if (hook) this.handlers.hooks.set(handler, hook);
    const registering = this.call(member, { ...options, handler }).catch((error: Error) => {
      throw Object.assign(error, { message: `${member}: ${error.message}` });
    });
    // Later on, a refusal is an unhandled rejection, and so shows on the plugin's row.
    if (this.early?.push(registering)) registering.catch(() => {});
    return () => {
      this.handlers.hooks.delete(handler);
      void this.call("unregister", { handler });
    };
  }
}
