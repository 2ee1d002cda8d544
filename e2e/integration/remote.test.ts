import { once } from "node:events";
import { symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectAs, runPlugin } from "../support/plugins.ts";
import { runSidecar } from "../support/sidecars.ts";
import { scratchBridge, startBridge } from "../support/vitest.ts";
import { http } from "../support/wire.ts";

const redeem = (bridge, link) =>
  http(bridge, "POST", "/api/pair", {
    body: JSON.stringify({ code: link.split("#pair=")[1], label: "Test" }),
  });

test("wrong pairing codes are rate-limited, and the link that was turned away stays unused", async () => {
  const bridge = await startBridge();
  for (let tries = 0; tries < 10; tries++) expect((await redeem(bridge, "#pair=wrong")).status).toBe(401);
  expect(await redeem(bridge, bridge.pairingUrl)).toEqual({
    status: 429,
    body: expect.stringContaining("Wait"),
  });
  const link = bridge.pairingUrl;
  await bridge.stop();
  expect((await redeem(await bridge.start(), link)).status).toBe(200);
});

test("an unused link can be cancelled, and is shown as a QR code on request", async () => {
  const bridge = await startBridge();
  const { id, url } = await bridge.json("pair");
  await bridge.json("access", "revoke", id);
  expect((await redeem(bridge, url)).status).toBe(401);
  expect((await bridge.cli(["pair", "--qr"])).stdout).toMatch(/#pair=.*[█▀▄]{20}.*only on this machine/s);
});

test("a guest's socket is closed when their time is up", async () => {
  const bridge = await startBridge();
  const { url } = await bridge.api.access.pair.mutate({ role: "guest", expiresInMs: 3000 });
  const { token } = JSON.parse((await redeem(bridge, url)).body);
  const closeCodes = [];
  await bridge.connect(token, { onClose: ({ code }) => closeCodes.push(code) }).projects.list.query();
  await expect.poll(() => closeCodes[0], { timeout: 20_000 }).toBe(4401);
});

test("revoking cuts off a download that is under way", async () => {
  const bridge = await startBridge();
  await runPlugin(bridge, "large", {
    web: "export default {}",
    files: { "assets/large": "x".repeat(20_000_000) },
  });
  const { id, token } = await bridge.api.access.createToken.mutate({ role: "guest" });
  const headers = { authorization: `Bearer ${token}` };
  const [response] = await once(
    request(`${bridge.url}/api/plugins/large/assets/large`, { headers }).end(),
    "response",
  );
  await bridge.api.access.revoke.mutate({ id });
  await expect(response.toArray()).rejects.toThrow("aborted");
});

test.for([
  [[], false],
  [["--public-url", "https://workbench.test"], false],
  [["--public-url", "http://workbench.test"], true],
])("serve %j warns of plain HTTP: %s", async ([flags, warns]) => {
  const bridge = scratchBridge();
  const { stderr } = await bridge.cli(["serve", "--detach", "--no-open", "--port", "0", ...flags]);
  await bridge.json("stop");
  expect(stderr.includes("plain HTTP on workbench.test")).toBe(warns);
});

test("a guest's call reads no ignored file through api.workspace, while an owner's does", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject("app", { ".gitignore": ".env\nbuild\n", "src/a.txt": "Open" });
  const { id: threadId, cwd } = await bridge.newThread(project);
  writeFileSync(join(cwd, "src/.env"), "Secret");
  symlinkSync(".env", join(cwd, "src/link"));
  await runPlugin(bridge, "files", {
    server: `
      const later = () => new Promise((resolve) => setTimeout(resolve));
      method("read", (input) => later().then(() => api.workspace.readFile(input)).then((file) => file.contents));
      method("list", async (input) => (await api.workspace.listEntries(input)).entries.map(({ path }) => path));`,
  });
  const guest = await connectAs(bridge, { role: "guest" });
  const call = (api, method, input) =>
    api.plugins.invoke
      .mutate({ id: "files", method, input: { threadId, ...input } })
      .catch(({ message }) => message);
  const missing = expect.stringContaining("does not exist");
  const reads = ["src/a.txt", "src/.env", "src/link", ".git"].map((relativePath) =>
    call(guest, "read", { relativePath }),
  );
  const owners = call(bridge.api, "read", { relativePath: "src/.env" });
  expect(await Promise.all([...reads, owners])).toEqual(["Open", missing, missing, missing, "Secret"]);
  expect(await call(guest, "list", {})).toEqual([".gitignore", "src"]);
  expect(await call(guest, "list", { directoryPath: "src" })).toEqual(["src/a.txt", "src/link"]);
});

test("a guest is shown no provider's command, and no settings of a sidecar", async () => {
  const bridge = await startBridge({ providers: { gone: { kind: "acp", command: "private-command" } } });
  const thread = await bridge.newThread(await bridge.addProject(), "Hello", { provider: "gone" });
  await bridge.settled(thread);
  const seenBy = async (api) =>
    JSON.stringify([
      await api.transcript.page.query({ threadId: thread.id }),
      await api.transcript.pageFrom.query({ threadId: thread.id, from: 0 }),
      await new Promise((onData) =>
        api.transcript.follow.subscribe({ threadId: thread.id, after: 0 }, { onData }),
      ),
      await api.search.transcripts.query({ query: "private" }),
      await api.threads.list.query(),
    ]);
  const guest = await connectAs(bridge, { role: "guest" });
  expect(await seenBy(bridge.api)).toContain("private-command");
  expect(await seenBy(guest)).toContain("Only the owner can see");
  expect(await seenBy(guest)).not.toContain("private");

  await (await runSidecar(bridge, "side", { capabilities: ["settings"] })).save({ apiKey: "Secret" });
  await expect(guest.plugins.settings.query({ id: "side" })).rejects.toThrow("a guest can read none");
});
