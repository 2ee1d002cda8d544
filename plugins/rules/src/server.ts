import { defineTrestlePlugin, type RuntimeRequest } from "@trestle/plugin-sdk/server";
import { type Judgement, judge } from "./judge.ts";
import { EVERYWHERE, type RulesRpc } from "./rpc.ts";
import { parseRules } from "./rules.ts";

const MOST_CHARACTERS = 100_000;
/** The button has to show all that it would allow. */
const LONGEST_OFFER = 200;

export default defineTrestlePlugin<RulesRpc>({
  async activate(api) {
    // In memory, so that reading and changing a project's rules is one step.
    const texts = new Map<string, string>();
    for (const key of await api.storage.list()) texts.set(key, String(await api.storage.get(key)));
    const read = (projectId: string): string => texts.get(projectId) ?? "";
    const write = (projectId: string, text: string): Promise<void> => {
      if (text.length > MOST_CHARACTERS)
        throw new Error(`A project's rules hold at most ${MOST_CHARACTERS} characters.`);
      parseRules(text);
      texts.set(projectId, text);
      return api.storage.set(projectId, text);
    };
    const judgementOf = (request: RuntimeRequest): Judgement =>
      request.kind === "approval"
        ? judge(parseRules(`${read(EVERYWHERE)}\n${read(request.projectId)}`), request)
        : { verdict: "ask", missing: [] };

    api.turns.onRuntimeRequest((request) => {
      const judgement = judgementOf(request);
      if (judgement.verdict !== "ask")
        return { decision: judgement.verdict, reason: judgement.by.map(({ text }) => text).join(", ") };
      const offer = judgement.missing.map((line) => line.replace(/^allow \w+ /, "")).join(", ");
      return offer !== "" && offer.length <= LONGEST_OFFER ? { alwaysAllow: offer } : undefined;
    });
    api.turns.onAlwaysAllow((request) => {
      const judgement = judgementOf(request);
      if (judgement.verdict === "deny") throw new Error("A rule denies this now.");
      const added = judgement.verdict === "ask" ? judgement.missing : [];
      return write(
        request.projectId,
        [read(request.projectId).trimEnd(), ...added].filter(Boolean).join("\n"),
      );
    });

    const forOwners = { access: "write" } as const;
    api.rpc.register("projects", async () => (await api.trestle.call("projects.list")).projects, forOwners);
    api.rpc.register("read", ({ projectId }) => read(projectId), forOwners);
    api.rpc.register(
      "save",
      async ({ projectId, text, replacing = read(projectId) }) => {
        if (replacing !== read(projectId))
          throw new Error("These rules were changed elsewhere meanwhile, so nothing was saved.");
        await write(projectId, text);
        return null;
      },
      forOwners,
    );
  },
});
