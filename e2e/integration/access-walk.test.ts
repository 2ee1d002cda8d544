import { randomUUID } from "node:crypto";
import type { Thread } from "@trestle/protocol/thread";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createRouter } from "../../apps/bridge/src/main/router.ts";
import { createRoutes } from "../../apps/bridge/src/main/routes.ts";
import { TestBridge } from "../support/bridge.ts";
import { callOnce, http } from "../support/wire.ts";

// Only what they declare is read, so each service is a stand-in that takes any call.
const anything = new Proxy(() => {}, {
  get: (_, name) => (name === "then" ? undefined : anything),
  apply: () => anything,
});
const appRouter = createRouter(anything, anything);
const ROUTES = createRoutes(anything);
await Promise.all(Object.values(appRouter._def.lazy).map(({ load }) => load()));
// Both lists come from the bridge's source, so whatever is added there is walked too.
const PROCEDURES = Object.entries(appRouter._def.procedures).map(([path, { _def }]) => ({
  path,
  type: _def.type,
  requires: _def.meta,
}));
const GUARDED_ROUTES = ROUTES.filter(({ requires }) => requires !== "nothing");

const isReadable = ({ access }) => access === "session" || access === "read";

const bridge = new TestBridge();
let thread: Thread;
let otherThread: Thread;

beforeAll(async () => {
  await bridge.start();
  const project = await bridge.addProject();
  [thread, otherThread] = [await bridge.newThread(project), await bridge.newThread(project)];
});
afterAll(() => bridge.dispose());

function request(token, { method, path }, threadId) {
  const filled = path.replace(/:(\w+)/g, (_, name) => (name === "threadId" ? threadId : randomUUID()));
  if (method === "UPGRADE")
    return http(bridge, "GET", filled, { token, headers: { connection: "Upgrade", upgrade: "tcp" } });
  return http(bridge, method === "ANY" ? "POST" : method, filled, { token });
}

test("every procedure declares its access, and none lets a guest change anything", () => {
  expect(PROCEDURES.length).toBeGreaterThan(30);
  expect(PROCEDURES.filter(({ requires }) => !requires)).toEqual([]);
  const readable = PROCEDURES.filter(({ requires }) => isReadable(requires));
  // The plugin host lets a guest call only the methods that a plugin declares as reading.
  const changing = readable.filter(({ type }) => type === "mutation").map(({ path }) => path);
  expect(changing).toEqual(["plugins.invoke"]);
  const revealing = /^(access|providers)\.|^projects\.(browse|searchFiles)$/;
  expect(readable.filter(({ path }) => revealing.test(path))).toEqual([]);
  expect(GUARDED_ROUTES.filter((route) => isReadable(route.requires) && route.method !== "GET")).toEqual([]);
});

// Declaring a wider access level is not enough: it has to be added here, where a reviewer sees it.
const BEYOND_OWNERS = {
  nothing: "/api/pair /frame/t3 /frame/planeai /frame/preview /frame/assets/:name /hooks/:id/:path",
  "agent environment": "/mcp",
  // These five are open to agents, so each must do what one of the MCP tools does.
  "session filtered": "environment.status projects.list tasks.list tasks.get threads.list",
  "session thread": "threads.get threads.report threads.watchOne transcript.page",
  "write environment": "tasks.create tasks.move tasks.start",
  "delegate environment": "threads.create",
  "delegate thread": "conversation.send",
  "read environment": `plugins.list plugins.settings plugins.watchSettings plugins.look plugins.invoke plugins.follow
    /api/plugins/:id/web.js /api/plugins/:id/assets/*name`,
  "read filtered": `plugins.watch projects.watch search.transcripts tasks.titles tasks.watch tasks.watchDescription
    terminals.list threads.watch`,
  "read thread": `conversation.watch files.list files.read files.locate files.search review.watch review.diff
    review.branch review.file review.turns terminals.watch terminals.follow terminals.acknowledge terminals.read
    transcript.pageFrom transcript.follow transcript.turns transcript.find files.grep files.watch review.lines
    preview.watch preview.link
    /api/threads/:threadId/attachments/:id/:name`,
};

test("only what is named here is open to anyone but an owner", () => {
  const declared = [...PROCEDURES, ...ROUTES]
    .filter(({ requires }) => requires.access !== "owner")
    .map(
      ({ path, requires }) =>
        `${requires.access ? `${requires.access} ${requires.concerns}` : requires}: ${path}`,
    );
  const named = Object.entries(BEYOND_OWNERS).flatMap(([level, paths]) =>
    paths.split(/\s+/).map((path) => `${level}: ${path}`),
  );
  expect(declared.toSorted()).toEqual(named.toSorted());
});

test.for([
  ["no token", undefined],
  ["an unknown token", "0".repeat(64)],
])("with %s, everything is refused", async ([, token]) => {
  for (const procedure of PROCEDURES) {
    const outcome = await callOnce(bridge, token, { ...procedure, input: { threadId: thread.id } });
    expect(outcome, procedure.path).toBe("signed out");
  }
  for (const route of GUARDED_ROUTES)
    expect((await request(token, route, thread.id)).status, route.path).toBe(401);
});

test("an outside agent cannot call itself sandboxed", async () => {
  await expect(bridge.api.access.createToken.mutate({ role: "agent", mode: "sandboxed" })).rejects.toThrow(
    "cannot keep an outside agent in a sandbox",
  );
});

test.for([
  { who: "a guest", terms: () => ({ role: "guest" }), may: isReadable },
  {
    who: "a guest of this thread",
    terms: () => ({ role: "guest", threadId: thread.id }),
    may: (requires) => isReadable(requires) && requires.concerns !== "environment",
  },
  {
    who: "a guest of another thread",
    terms: () => ({ role: "guest", threadId: otherThread.id }),
    may: (requires) => isReadable(requires) && requires.concerns === "filtered",
  },
  {
    who: "a read-only agent",
    terms: () => ({ role: "agent" }),
    may: ({ access }) => ["session", "agent"].includes(access),
  },
  {
    who: "an agent with full access",
    terms: () => ({ role: "agent", mode: "full-access" }),
    may: ({ access }) => ["session", "write", "delegate", "agent"].includes(access),
  },
])("$who is let through only where that is declared", async ({ terms, may }) => {
  const { token } = await bridge.api.access.createToken.mutate(terms());
  for (const procedure of PROCEDURES) {
    const outcome = await callOnce(bridge, token, { ...procedure, input: { threadId: thread.id, after: 0 } });
    expect(outcome, procedure.path).toMatch(
      may(procedure.requires) ? /^(answered|BAD_REQUEST|NOT_FOUND)$/ : /^FORBIDDEN$/,
    );
  }
  for (const route of GUARDED_ROUTES) {
    const { status } = await request(token, route, thread.id);
    expect(status, route.path).not.toBe(401);
    expect(status === 403, route.path).toBe(!may(route.requires));
  }
});
