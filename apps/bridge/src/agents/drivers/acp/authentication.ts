import type { SignInMethod, SignInPage } from "@trestle/protocol/agent-setup";
import type { ProcessGroups } from "@trestle/system/process-groups";
import { z } from "zod";
import type { Command, Dialect } from "./dialects/dialect.ts";
import { dialectNamed, recognise } from "./dialects/index.ts";
import { INITIALIZE } from "./handshake.ts";
import { Elicitation } from "./questions.ts";
import { newClient, withSideConnection } from "./side-connection.ts";

const Method = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullable().catch(null),
  type: z.string().optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  _meta: z.record(z.string(), z.unknown()).nullish(),
});
const Greeting = z.object({
  agentInfo: z.object({ name: z.string() }).nullish(),
  authMethods: z.array(Method).default([]),
});

export interface Method extends SignInMethod {
  /** For one that needs a terminal. */
  terminal?: { argv: string[]; env: Record<string, string> };
}

export interface Authentication {
  methods: Method[];
  /** Resolves with the variables that the agent needs from now on, if it does not keep the key itself. */
  authenticate(
    methodId: string,
    key: string | undefined,
    onPage: (page: SignInPage) => void,
  ): Promise<Record<string, string> | undefined>;
}

/** Runs the agent for as long as `use` takes, with no conversation, to ask how it signs in or to do so. */
export function withAuthentication<Result>(
  groups: ProcessGroups,
  command: Command,
  signal: AbortSignal,
  use: (authentication: Authentication) => Result | Promise<Result>,
): Promise<Result> {
  const [program = "", ...args] = command.argv;
  let showPage: (page: SignInPage) => void = () => {};
  const client = newClient().onRequest("elicitation/create", ({ params }) => {
    const { url, message } = Elicitation.parse(params);
    if (url) showPage({ url, message });
    return { action: url ? "accept" : "decline" };
  });
  return withSideConnection(groups, command, client, signal, async (agent) => {
    const { agentInfo, authMethods } = Greeting.parse(await agent.request("initialize", INITIALIZE));
    const dialect = dialectNamed(recognise([agentInfo?.name ?? "", program, ...args.slice(0, 2)]));
    const { keyVariable } = dialect;
    return use({
      methods: methodsOf(authMethods, dialect, [program, ...args]),
      async authenticate(methodId, key, onPage) {
        showPage = onPage;
        const _meta = key === undefined ? undefined : { "api-key": keyVariable ? key : { apiKey: key } };
        await agent.request("authenticate", { methodId, _meta });
        return keyVariable && key ? { [keyVariable]: key } : undefined;
      },
    });
  });
}

function methodsOf(offered: z.infer<typeof Method>[], { terminalSignIn }: Dialect, argv: string[]): Method[] {
  // A gateway is set for one process, so it belongs in the provider's variables.
  const own = offered
    .filter(({ _meta }) => !_meta?.gateway && !terminalSignIn?.isOnlyWay)
    .map(({ id, name: label, description, type, args, env, _meta }): Method => {
      const common = { id, label, description };
      if (type === "terminal")
        return { ...common, needs: "terminal", terminal: { argv: [...argv, ...args], env } };
      return { ...common, needs: _meta?.["api-key"] ? "key" : "agent" };
    });
  if (!terminalSignIn) return own;
  const terminal = {
    argv: [...argv.filter((word) => word !== terminalSignIn.without), ...terminalSignIn.args],
    env: {},
  };
  const description = "Follow its own steps there, and leave it once you are signed in.";
  return [
    { id: "trestle-terminal", label: "Sign in in a terminal", description, needs: "terminal", terminal },
    ...own,
  ];
}
