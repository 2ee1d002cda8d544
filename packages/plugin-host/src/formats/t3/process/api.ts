import { EventEmitter, on } from "node:events";
import type { JsonObject } from "@trestle/protocol/json";
import type { LogEntry } from "@trestle/protocol/plugin";
import type { PluginApi } from "@trestle/protocol/plugin-api/server";
import { PluginApiError } from "../api-error.ts";
import { UNCLEAN, WORKER_LIMITS } from "../limits.ts";
import type { Activation } from "../messages.ts";
import { checkFunction, checkName, Handlers, hasGuestFilesOnly } from "./handlers.ts";
import { Lifetime } from "./lifetime.ts";
import type { Outbox } from "./outbox.ts";
import { Requests } from "./requests.ts";
import { clip, excess, failureOf, show, toJson } from "./text.ts";
import { Trestle } from "./trestle.ts";

const API_VERSION = 2;

/** A server half in its own process: the `api` that it is given, and the state behind that. */
export class ServerHalf {
  readonly handlers: Handlers;
  readonly requests: Requests;
  readonly trestle: Trestle | undefined;
  private readonly lifetime = new Lifetime((error) => this.log("error", UNCLEAN.failed, error));
  private readonly saves = new EventEmitter().setMaxListeners(0);
  private settings: JsonObject;

  constructor(
    private readonly activation: Activation,
    private readonly outbox: Outbox,
  ) {
    this.settings = activation.settings;
    this.handlers = new Handlers(activation.id, outbox);
    this.requests = new Requests(outbox);
    const { handlers, lifetime, requests } = this;
    const onError = (name: string, error: unknown): void =>
      this.log("error", `A listener for "${name}" failed:`, failureOf(error).stack);
    if (activation.capabilities)
      this.trestle = new Trestle(activation.capabilities, { handlers, lifetime, requests, onError });
  }

  settingsSaved(settings: JsonObject): void {
    this.settings = settings;
    this.saves.emit("saved", settings);
  }

  async deactivate(): Promise<void> {
    await this.lifetime.end(() => {
      this.handlers.cancelAll("The plugin is stopping.");
      this.saves.emit("end");
    });
    await this.requests.idle();
  }

  /** Plain functions throughout, so that a plugin can take any of them off its object. */
  createApi(): PluginApi {
    const { handlers, lifetime } = this;
    const { id, root, dataDir, environmentId } = this.activation;
    const logger = (level: LogEntry["level"]) => (message: string, fields?: object) =>
      this.log(level, message, fields);
    return {
      version: API_VERSION,
      id,
      rootDir: root,
      dataDir,
      environmentId,
      log: { debug: logger("debug"), info: logger("info"), warn: logger("warn"), error: logger("error") },
      settings: {
        get: () => lifetime.whileUsable(async () => structuredClone(this.settings)),
        changes: () => copiesOf(lifetime.isEnding ? [] : on(this.saves, "saved", { close: ["end"] })),
      },
      storage: this.storage(),
      rpc: {
        register: (name, handler, options) => {
          lifetime.requireActive();
          handlers.addMethod(name, handler, options?.access);
        },
        publish: (channel, value) => {
          lifetime.requireActive();
          checkName(channel, "channel");
          const json = toJson(value, `The value for "${channel}"`);
          const tooLarge = excess(json, WORKER_LIMITS.valueBytes);
          if (tooLarge) throw new RangeError(`The value for "${channel}" ${tooLarge}`);
          this.outbox.sendOrShed({ type: "publish", channel, json });
        },
      },
      mcp: {
        registerTool: (tool, handler) => {
          lifetime.requireActive();
          handlers.addTool(tool, handler);
        },
      },
      workspace: {
        listEntries: (request) =>
          this.inWorkspace("workspace.listEntries", request?.threadId, request?.directoryPath ?? ""),
        readFile: (request) =>
          this.inWorkspace("workspace.readFile", request?.threadId, request?.relativePath),
      },
      ...this.trestle?.createApi(),
      onDeactivate: (cleanup) => {
        checkFunction(cleanup, "onDeactivate");
        lifetime.addCleanup(cleanup);
      },
    };
  }

  private storage(): PluginApi["storage"] {
    const { lifetime, requests } = this;
    return {
      get: (key) =>
        lifetime.whileUsable(async () => {
          const json = await requests.make<string | null>({ name: "storage.get", key: checkKey(key) });
          return json === null ? undefined : JSON.parse(json);
        }),
      set: (key, value) =>
        lifetime.whileUsable(async () => {
          const subject = `The value for "${checkKey(key)}"`;
          const json = toJson(value, subject);
          const tooLarge = excess(json, WORKER_LIMITS.storageValueBytes);
          if (tooLarge) throw new PluginApiError("PluginStorageValueTooLargeError", `${subject} ${tooLarge}`);
          await requests.make({ name: "storage.set", key, json });
        }),
      delete: (key) =>
        lifetime.whileUsable(async () => requests.make({ name: "storage.delete", key: checkKey(key) })),
      list: (prefix = "") =>
        lifetime.whileUsable(async () =>
          requests.make({ name: "storage.list", key: prefix === "" ? "" : checkKey(prefix) }),
        ),
    };
  }

  private inWorkspace<Result>(
    name: "workspace.listEntries" | "workspace.readFile",
    threadId: unknown,
    path: unknown,
  ): Promise<Result> {
    return this.lifetime.whileUsable(async () => {
      if (!isShortText(threadId) || threadId === "" || !isShortText(path)) {
        throw new TypeError(`${name} needs an object with a threadId and a path, both strings.`);
      }
      return this.requests.make({ name, threadId, path, forGuest: hasGuestFilesOnly() });
    });
  }

  private log(level: LogEntry["level"], message: unknown, fields: unknown): void {
    const text = fields === undefined ? show(message) : `${show(message)} ${show(fields)}`;
    this.outbox.sendOrShed({ type: "log", level, text: clip(text) });
  }
}

const isShortText = (value: unknown): value is string => typeof value === "string" && value.length <= 4096;

function checkKey(key: unknown): string {
  if (typeof key === "string" && key !== "" && key.length <= WORKER_LIMITS.storageKeyCharacters) return key;
  throw new PluginApiError("PluginStorageKeyError", "A storage key is a string of 1 to 512 characters.");
}

async function* copiesOf(saves: AsyncIterable<JsonObject[]> | []): AsyncGenerator<JsonObject> {
  for await (const [settings = {}] of saves) yield structuredClone(settings);
}
