import { randomUUID } from "node:crypto";
import { definePlugin, type ToolContext } from "@trestle/plugin-sdk/server";
import { NOTE_CHARACTERS, type Note, type NotesRpc } from "./rpc.ts";

/** A method's result can be 256 KiB, and `list` returns them all. */
const THREAD_BYTES = 200 * 1024;

export default definePlugin<NotesRpc>({
  activate(api) {
    const list = async (threadId: string): Promise<Note[]> =>
      ((await api.storage.get(threadId)) ?? []) as Note[];

    // One change at a time, so that a user and an agent who write at once both keep their note.
    let lastChange: Promise<unknown> = Promise.resolve();
    const change = (threadId: string, edit: (notes: Note[]) => Note[]): Promise<void> => {
      const done = lastChange.then(async () => {
        const notes = edit(await list(threadId));
        if (Buffer.byteLength(JSON.stringify(notes)) > THREAD_BYTES)
          throw new Error("This thread's notes are full. Delete some first.");
        await api.storage.set(threadId, notes);
        api.rpc.publish("changed", { threadId });
      });
      lastChange = done.catch(() => {});
      return done;
    };

    const add = async (threadId: string, input: unknown, author: Note["author"]): Promise<Note> => {
      const text = textIn(input, "text").trim();
      if (text.length > NOTE_CHARACTERS) throw new Error(`A note can have ${NOTE_CHARACTERS} characters.`);
      const note = { id: randomUUID(), text, author, at: Date.now() };
      await change(threadId, (notes) => [...notes, note]);
      return note;
    };

    api.rpc.register(
      "list",
      async (input, { access }) => ({
        notes: await list(textIn(input, "threadId")),
        canWrite: access === "write",
      }),
      { access: "read" },
    );
    api.rpc.register("add", (input) => add(textIn(input, "threadId"), input, "user"), { access: "write" });
    api.rpc.register(
      "remove",
      async (input) => {
        const removed = textIn(input, "id");
        await change(textIn(input, "threadId"), (notes) => notes.filter(({ id }) => id !== removed));
        return null;
      },
      { access: "write" },
    );

    api.mcp.registerTool(
      {
        name: "list",
        description: "Lists the notes that the user and you have kept for this thread, oldest first.",
        inputSchema: { type: "object", properties: {} },
        access: "read",
      },
      async (_input, context) => ({
        notes: (await list(threadOf(context))).map(({ text, author }) => ({ text, author })),
      }),
    );
    api.mcp.registerTool(
      {
        name: "add",
        description: "Adds a note to this thread. The user sees it beside the conversation.",
        inputSchema: {
          type: "object",
          properties: { text: { type: "string", maxLength: NOTE_CHARACTERS } },
          required: ["text"],
        },
        access: "write",
      },
      async (input, context) => ({ added: (await add(threadOf(context), input, "agent")).text }),
    );
  },
});

/** Clients and agents can send any JSON, whatever the types say. */
function textIn(input: unknown, field: string): string {
  const value: unknown = Reflect.get(Object(input), field);
  if (typeof value !== "string" || value.trim() === "") throw new TypeError(`"${field}" must be some text.`);
  return value;
}

function threadOf({ threadId }: ToolContext): string {
  if (threadId === null) throw new Error("Notes belong to a thread, and this agent is not in one.");
  return threadId;
}
