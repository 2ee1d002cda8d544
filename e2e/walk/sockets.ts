/** Runs in the page before the app, and notes what the app asks of each bridge. */
export function tapSockets() {
  const tapped = { changes: [], subscriptions: new Map() };
  window.tapped = tapped;
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    for (const { id, method, params } of /^[[{]/.test(data) ? [JSON.parse(data)].flat() : []) {
      const call = { socket: this, path: params?.path, input: params?.input };
      if (method === "mutation") tapped.changes.push(call);
      if (method === "subscription") tapped.subscriptions.set(`${this.url} ${id}`, call);
      if (method === "subscription.stop") tapped.subscriptions.delete(`${this.url} ${id}`);
    }
    send.call(this, data);
  };
}

/** The mutations since this was last asked, as `{ path, threadId }`. */
export const takeChanges = (page) =>
  page.evaluate(async () => {
    // The client sends from a timer.
    await new Promise((resolve) => setTimeout(resolve));
    return window.tapped.changes.splice(0).map(({ path, input }) => ({ path, threadId: input?.threadId }));
  });

/** Those that are open, as `{ name, threadId }`. */
export const subscriptions = (page) =>
  page.evaluate(() =>
    [...window.tapped.subscriptions.values()]
      .filter(({ socket }) => socket.readyState === WebSocket.OPEN)
      .map(({ socket, path, input }) => ({
        name: `${new URL(socket.url).port} ${path} ${JSON.stringify(input)}`,
        threadId: input?.threadId,
      })),
  );
