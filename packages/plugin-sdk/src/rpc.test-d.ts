// The type checker runs this file: it fails if a line marked as an error compiles, or if another does not.
import { definePlugin } from "./server.ts";
import { host } from "./sidecar.ts";
import { activateServer } from "./testing.ts";
import { defineWebPlugin } from "./web.ts";

interface Rpc {
  methods: {
    add: { input: { step: number }; output: number };
    count: { output: number };
    find: { input?: string; output: string[] };
  };
  channels: { count: number };
}

const read = { access: "read" } as const;

const server = definePlugin<Rpc>({
  async activate({ rpc, trestle }) {
    rpc.register("add", ({ step }) => step + 1, read);
    rpc.register("count", async () => 1, read);
    rpc.publish("count", 1);
    // @ts-expect-error: no such method
    rpc.register("subtract", () => 1, read);
    // @ts-expect-error: no such input
    rpc.register("add", ({ amount }) => amount, read);
    // @ts-expect-error: the wrong output
    rpc.register("count", async () => "one", read);
    // @ts-expect-error: no such channel
    rpc.publish("total", 1);
    // @ts-expect-error: the wrong value
    rpc.publish("count", "one");

    // @ts-expect-error: it is absent in T3 Code
    trestle.capabilities;
    (await trestle?.call("projects.list"))?.projects[0]?.path satisfies string | undefined;
    trestle?.on("turn-ended", ({ session_id }) => session_id satisfies string);
    // @ts-expect-error: no such operation for a server half
    trestle?.call("settings.get");
    // @ts-expect-error: the text is missing
    trestle?.call("sessions.prompt", { session_id: "a" });
    // @ts-expect-error: no such event
    trestle?.on("turn-began", () => {});
  },
});

defineWebPlugin<Rpc>({
  async activate({ rpc }) {
    (await rpc.invoke("add", { step: 1 })) satisfies number;
    await rpc.invoke("count");
    await rpc.invoke("find");
    await rpc.invoke("find", "text");
    rpc.subscribe("count", (count) => count satisfies number);
    // @ts-expect-error: no such method
    rpc.invoke("subtract");
    // @ts-expect-error: the wrong input
    rpc.invoke("add", { step: "one" });
    // @ts-expect-error: the input is missing
    rpc.invoke("add");
    // @ts-expect-error: it takes no input
    rpc.invoke("count", 1);
    // @ts-expect-error: the wrong output
    (await rpc.invoke("count")) satisfies string;
    // @ts-expect-error: no such channel
    rpc.subscribe("total", () => {});
    // @ts-expect-error: the wrong value
    rpc.subscribe("count", (count: string) => count);
  },
});

// @ts-expect-error: a test is held to the map too
(await activateServer(server)).rpc.invoke("subtract");

// @ts-expect-error: a sidecar's callback with the wrong params
host.call("tasks.read", { id: 1 });
