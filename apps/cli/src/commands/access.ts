import type { NewToken, Role } from "@trestle/protocol/access";
import { LIMITS } from "@trestle/protocol/limits";
import { isLoopback } from "@trestle/protocol/pairing-link";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ask, parseDuration } from "../invocation.ts";
import { styled, table } from "../output.ts";
import { MODES } from "./thread.ts";

const timestamp = (time: number | null): string | null =>
  time === null ? null : new Date(time).toISOString();

function parseLinkLifetime(text: string): number {
  const ms = parseDuration(text);
  if (ms > LIMITS.linkMs) throw new InvalidArgumentError("A link lasts a year at most.");
  return ms;
}

async function qrLines(url: string): Promise<string[]> {
  const rows = (await import("uqr")).renderUnicodeCompact(url, { border: 2 }).split("\n");
  // Its blocks are the light parts, so a terminal with a light theme would show it inverted.
  const code = rows.map((row) => styled(["whiteBright", "bgBlack"], row));
  if (!isLoopback(new URL(url).hostname)) return code;
  return [
    ...code,
    "This address works only on this machine. For a phone, serve with --host or --public-url.",
  ];
}

export function addAccessCommands(program: Command): void {
  program
    .command("pair")
    .description("make a one-time link that signs a browser in")
    .addOption(new Option("--role <role>").choices(["owner", "guest"]).default("owner"))
    .option("--thread <id>", "confine a guest to this thread")
    .option("--expires <time>", "when the link, and a guest's access, ends (default: 24h)", parseLinkLifetime)
    .option("--qr", "also show the link as a QR code, for a phone")
    .action(
      (
        flags: { role: "owner" | "guest"; thread?: string; expires?: number; qr?: boolean },
        command: Command,
      ) =>
        ask(
          command,
          async (api) => {
            const link = await api.access.pair.mutate({
              role: flags.role,
              threadId: flags.thread,
              expiresInMs: flags.expires,
            });
            return { id: link.id, url: link.url, expiresAt: new Date(link.expiresAt) };
          },
          async ({ url, expiresAt }) =>
            [
              url,
              styled("dim", `Works once, until ${expiresAt.toLocaleString()}.`),
              ...(flags.qr ? await qrLines(url) : []),
            ].join("\n"),
        ),
    );

  const access = program.command("access").description("manage tokens and signed-in sessions");

  access
    .command("token")
    .description("make a token for a script, or for an outside agent's MCP client")
    .addOption(new Option("--role <role>").choices(["owner", "guest", "agent"]).makeOptionMandatory())
    .addOption(
      new Option("--mode <mode>", "an agent's mode (default: read-only)").choices([
        "read-only",
        ...MODES.filter((mode) => mode !== "sandboxed"),
      ]),
    )
    .option("--thread <id>", "confine a guest to this thread, or let an agent act in it")
    .option("--label <text>", "a name for the session list")
    .action(
      (
        { thread, ...terms }: { role: Role; mode?: NewToken["mode"]; thread?: string; label?: string },
        command: Command,
      ) =>
        ask(
          command,
          (api) => api.access.createToken.mutate({ ...terms, threadId: thread }),
          ({ id, token }) =>
            `${token}\n${styled("dim", `Shown only once. Revoke it with: trestle access revoke ${id}`)}`,
        ),
    );

  access
    .command("list")
    .description("list the sessions")
    .action((_, command: Command) =>
      ask(
        command,
        async (api) =>
          (await api.access.list.query()).map((session) => ({
            ...session,
            lastSeenAt: timestamp(session.lastSeenAt),
            expiresAt: timestamp(session.expiresAt),
          })),
        (sessions) =>
          table(
            ["ID", "ROLE", "LABEL", "LAST SEEN"],
            sessions.map(({ id, role, label, lastSeenAt }) => [
              id,
              role,
              label,
              lastSeenAt && new Date(lastSeenAt).toLocaleString(),
            ]),
            'No sessions. "trestle pair" makes a link for a browser.',
          ),
      ),
    );

  access
    .command("revoke <id>")
    .description("end a session at once, or cancel an unused link")
    .action((id: string, _, command: Command) =>
      ask(
        command,
        (api) => api.access.revoke.mutate({ id }),
        () => "Revoked.",
      ),
    );
}
