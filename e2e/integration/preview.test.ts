import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { enter, get } from "../support/preview.ts";
import { startBridge } from "../support/vitest.ts";

/** A server that says what it was asked, and echoes on its socket. */
async function startServer(host = "127.0.0.1") {
  const server = createServer((incoming, response) => {
    const { port } = server.address();
    if (incoming.url === "/page") {
      response.writeHead(200, {
        "content-type": "text/html",
        "x-frame-options": "DENY",
        "content-security-policy": "frame-ancestors 'none'; img-src 'self'",
        "cache-control": "public, max-age=60",
      });
      response.write("<!-- <b> --><!doc");
      return setImmediate(() => response.end("type html><html><body>é"));
    }
    if (incoming.url === "/login")
      return response
        .writeHead(302, {
          location: `http://localhost:${port}/home`,
          "set-cookie": "user=1; Domain=localhost; SameSite=Lax; HttpOnly",
        })
        .end();
    response.end(JSON.stringify({ url: incoming.url, ...incoming.headers }));
  });
  const sockets = new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data) => socket.send(data)),
  );
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });
  return { port: server.address().port, sockets };
}

async function start(config, host) {
  const bridge = await startBridge(config);
  const thread = await bridge.newThread(await bridge.addProject());
  const { port, sockets } = await startServer(host);
  const threadId = thread.id;
  await bridge.api.preview.choose.mutate({ threadId, port });
  const link = (more, api = bridge.api) =>
    api.preview.link.query({ threadId, port, seenAs: bridge.url, ...more });
  return { bridge, thread, threadId, port, sockets, link };
}

test("thread preview gives a link that works once, on an origin that has no API", async () => {
  const { bridge, threadId, port } = await start();
  const { url } = await bridge.json("thread", "preview", threadId, "--port", `${port}`);
  expect(url).toMatch(new RegExp(`^http://${port}-\\w+\\.localhost:${bridge.port}/`));
  const preview = await enter(url);
  expect((await get(url)).status).toBe(401);
  for (const path of ["/", "/api/pair", "/frame/t3"])
    expect((await get(preview.origin + path)).status).toBe(401);
  const asked = await preview.get("/api/pair?a=1", {
    cookie: `own=1; ${preview.cookie}`,
    origin: preview.origin,
  });
  const local = `localhost:${port}`;
  expect(JSON.parse(asked.text)).toMatchObject({
    url: "/api/pair?a=1",
    host: local,
    origin: `http://${local}`,
    cookie: "own=1",
  });

  const other = await startServer();
  expect(
    (await get(preview.origin.replace(`${port}-`, `${other.port}-`), { cookie: preview.cookie })).status,
  ).toBe(401);
  expect(
    (await preview.get("/", { "sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors" })).status,
  ).toBe(403);
  expect((await preview.get("/", { origin: "null", accept: "text/html" })).status).toBe(403);
  await expect(once(preview.connect("null"), "open")).rejects.toThrow("403");

  const byDefault = await enter((await bridge.json("thread", "preview", threadId)).url);
  const { port: own } = await bridge.api.threads.get.query({ threadId });
  expect(await byDefault.get("/")).toMatchObject({
    status: 502,
    text: expect.stringContaining(`port ${own}`),
  });
  for (const [bad, why] of [
    [`${bridge.port}`, "Trestle's own"],
    ["http", "from 1 to 65535"],
  ])
    expect((await bridge.cli(["thread", "preview", threadId, "--port", bad])).stderr).toContain(why);
});

test("a page can be framed and gets the inspector, and redirects and cookies stay on its origin", async () => {
  const { bridge, link } = await start({}, "::1");
  let warnings = "";
  bridge.child.stderr.on("data", (text) => (warnings += text));
  const entrance = await link({ path: "//elsewhere.test/a b" });
  expect((await get(entrance)).headers.location).toBe(`${new URL(entrance).origin}//elsewhere.test/a%20b`);
  const preview = await enter(await link());
  const page = await preview.get("/page", { accept: "text/html" });
  expect(page.text).toBe(
    '<!-- <b> --><!doctype html><script src="/.trestle/inspector.js"></script><html><body>é',
  );
  expect(page.headers).toMatchObject({
    "content-security-policy": "img-src 'self'",
    "cache-control": "private, max-age=60",
  });
  expect(page.headers).not.toHaveProperty("x-frame-options");
  expect((await preview.get("/page")).text).not.toContain("script");
  expect((await preview.get("/login")).headers).toMatchObject({
    location: `${preview.origin}/home`,
    "set-cookie": ["user=1; HttpOnly; SameSite=None; Secure; Partitioned"],
  });
  expect(warnings).toBe("");
});

test("a guest gets in only while it is shared, and is put out with their sockets", async () => {
  const { bridge, threadId, port, sockets, link } = await start();
  const { id, token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId });
  const guest = bridge.connect(token);
  const share = (shared) => bridge.api.preview.share.mutate({ threadId, port, shared });
  await expect(link({}, guest)).rejects.toThrow("no preview");
  const another = await startServer();
  const endings = [
    () => share(false),
    () => bridge.api.preview.choose.mutate({ threadId, port: another.port }),
    () => bridge.api.access.revoke.mutate({ id }),
  ];
  for (const end of endings) {
    await bridge.api.preview.choose.mutate({ threadId, port });
    await share(true);
    await expect(link({ port: another.port }, guest)).rejects.toThrow("no preview");
    const [preview, unused] = [await enter(await link({}, guest)), await link({}, guest)];
    const socket = preview.connect();
    await once(socket, "open");
    socket.send("echo");
    expect(String((await once(socket, "message"))[0])).toBe("echo");
    await Promise.all([once(socket, "close"), end()]);
    expect([(await preview.get("/")).status, (await get(unused)).status]).toEqual([401, 401]);
    await expect.poll(() => sockets.clients.size).toBe(0);
  }

  const owners = await enter(await link());
  await bridge.api.threads.archive.mutate({ threadId });
  expect((await owners.get("/")).status).toBe(401);
});

test("elsewhere, a preview has a name under the wildcard domain, or else a port of its own", async () => {
  const plain = await start();
  const preview = await enter(await plain.link({ seenAs: `http://workbench.test:${plain.bridge.port}` }));
  const { hostname, port } = new URL(preview.origin);
  expect([hostname, Number(port) === plain.bridge.port]).toEqual(["workbench.test", false]);
  expect(JSON.parse((await preview.get("/trpc")).text).url).toBe("/trpc");
  await expect(
    plain.bridge.api.preview.choose.mutate({ threadId: plain.threadId, port: Number(port) }),
  ).rejects.toThrow("Trestle's own");
  await expect(plain.link({ seenAs: "https://workbench.test" })).rejects.toThrow('"wildcard_domain"');

  const named = await start({ wildcard_domain: "*.Apart.test" });
  const link = await named.link({ seenAs: "https://workbench.test/tools" });
  expect(link).toMatch(/^https:\/\/\d+-\w+\.apart\.test\/\.trestle\//);
  expect((await get(link, {}, named.bridge.port)).headers["set-cookie"][0]).toContain("Secure; Partitioned");
});

test("the ports of the thread's own programs are offered, and no others", async () => {
  const { bridge, threadId, port } = await start();
  const script = "require('http').createServer().listen(process.env.TRESTLE_PORT)";
  const { id } = await bridge.api.terminals.open.mutate({ threadId, place: "drawer" });
  let state = {};
  bridge.api.preview.watch.subscribe({ threadId }, { onData: (latest) => (state = latest) });
  await expect.poll(() => state).toMatchObject({ offered: [], answering: port });
  await bridge.api.terminals.type.mutate({ threadId, id, data: `${process.execPath} -e "${script}"\r` });
  const thread = await bridge.api.threads.get.query({ threadId });
  await expect
    .poll(() => state.offered, { timeout: 20_000 })
    .toEqual([{ port: thread.port, program: "node" }]);
});
