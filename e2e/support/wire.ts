import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { SIGNED_OUT_CLOSE_CODE, socketUrl } from "@trestle/protocol/socket";
import { WebSocket } from "ws";

/** One HTTP request. Unlike `fetch`, it can set Host and Origin. */
export async function http(bridge, method, path, { token, headers, body } = {}) {
  const authorization = token ? { authorization: `Bearer ${token}` } : {};
  const sent = request(bridge.url + path, {
    method,
    headers: { ...authorization, ...headers },
    agent: false,
  });
  const [response] = await once(sent.end(body), "response");
  return { status: response.statusCode, body: await text(response) };
}

/** One call on a socket of its own. Resolves with "answered", "signed out" or the error's code. */
export async function callOnce(bridge, token, { path, type = "query", input }, headers = {}) {
  const socket = new WebSocket(socketUrl(bridge.url) + (token ? "?connectionParams=1" : ""), { headers });
  const outcome = new Promise((resolve) => {
    socket.on("message", (data) => resolve(JSON.parse(data).error?.data.code ?? "answered"));
    socket.on("close", (code) => resolve(code === SIGNED_OUT_CLOSE_CODE ? "signed out" : `closed: ${code}`));
  });
  await once(socket, "open");
  if (token) socket.send(JSON.stringify({ method: "connectionParams", data: { token } }));
  socket.send(JSON.stringify({ id: 1, method: type, params: { path, input } }));
  return outcome.finally(() => socket.terminate());
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
