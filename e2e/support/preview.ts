import { once } from "node:events";
import { request } from "node:http";
import { text as readText } from "node:stream/consumers";
import { expect } from "vitest";
import { WebSocket } from "ws";

/** As a browser would ask, with every name leading to loopback. */
export async function get(url, headers = {}, port = new URL(url).port) {
  const { host, pathname, search } = new URL(url);
  const [response] = await once(
    request({
      host: "127.0.0.1",
      port,
      path: pathname + search,
      headers: { host, ...headers },
      agent: false,
    }).end(),
    "response",
  );
  return { status: response.statusCode, headers: response.headers, text: await readText(response) };
}

export async function enter(link) {
  const { status, headers } = await get(link);
  expect(status).toBe(303);
  const { origin, host, port } = new URL(link);
  const cookie = headers["set-cookie"][0].split(";")[0];
  return {
    origin,
    cookie,
    get: (path, more) => get(origin + path, { cookie, ...more }),
    connect: (from = origin) =>
      new WebSocket(`ws://127.0.0.1:${port}/socket`, { headers: { host, cookie }, origin: from }),
  };
}
