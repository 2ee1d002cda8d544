import { expect, test } from "vitest";
import { startBridge } from "../support/vitest.ts";

test("search finds streamed words, takes no syntax from the query, and keeps a guest to one thread", async () => {
  const bridge = await startBridge();
  const project = await bridge.addProject();
  const first = await bridge.settled(await bridge.newThread(project, "count 30"));
  const second = await bridge.settled(
    await bridge.newThread(project, "say Le café ouvre, 修复登录错误 NOT near"),
  );
  const find = async (query, api = bridge.api) =>
    (await api.search.transcripts.query({ query })).filter(({ role }) => role === "agent");

  expect(await find('"28 29"')).toMatchObject([{ threadId: first.id }]);
  expect(await find('"29 28"')).toEqual([]);
  expect(await find("CAFE ouv")).toMatchObject([
    { excerpt: ["Le ", "café", " ", "ouvre", ", 修复登录错误 NOT near"] },
  ]);
  for (const query of ["登录", "NOT", 'near( "', "café* -"]) expect(await find(query), query).toHaveLength(1);
  for (const query of ["", "*", "text:x", "\0"]) expect(await find(query), query).toEqual([]);
  await bridge.turn(first, "say another café");
  expect((await find("café")).map(({ excerpt }) => excerpt[0]).sort()).toEqual(["Le ", "another "]);

  const { token } = await bridge.api.access.createToken.mutate({ role: "guest", threadId: second.id });
  expect(await find("café", bridge.connect(token))).toMatchObject([{ threadId: second.id }]);
});

test("usage adds up what was reported, and leaves the rest unknown", async () => {
  const bridge = await startBridge();
  const [paid, silent] = [await bridge.addProject("paid"), await bridge.addProject("silent")];
  const thread = await bridge.newThread(paid);
  // The cost is a running total, which the last turn has started again.
  for (const prompt of ["spend 100 10 0.5", "spend 300 30", "spend 200 20 1.25", "spend 50 5 0.25"]) {
    await bridge.send(thread, prompt);
    await bridge.settled(thread);
  }
  await bridge.settled(await bridge.newThread(silent, "say hello"));

  const slices = await bridge.api.usage.since.query({ time: 0 });
  const own = slices.filter(({ projectId }) => projectId === paid.id);
  const sum = (field) => own.reduce((total, slice) => total + slice[field], 0);
  expect(["turns", "inputTokens", "outputTokens", "turnsWithCost", "cost"].map(sum)).toEqual([
    4, 650, 65, 3, 1.5,
  ]);
  expect(slices.filter(({ projectId }) => projectId === silent.id)).toMatchObject([
    { turns: 1, inputTokens: null, cost: null, peakContext: null },
  ]);
});
