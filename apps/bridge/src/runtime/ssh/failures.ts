import { stripVTControlCharacters } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";

export class SshFailure extends Refusal {
  constructor(
    message: string,
    /** Trying again would not help, and could get the user locked out. */
    readonly needsUser: boolean,
  ) {
    super("PRECONDITION_FAILED", message);
  }
}

const lastLine = (text: string): string => text.trim().split(/\r?\n/).at(-1)?.trim().slice(0, 300) ?? "";

/** Names the cause, from what `ssh` said before it ended. */
export function explainSsh(destination: string, output: string, couldAsk: boolean): SshFailure {
  const said = stripVTControlCharacters(output);
  const blocked = (message: string): SshFailure => new SshFailure(message, true);
  const inTerminal = "Connect from the app, or with the command in a terminal, to answer";
  if (/REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(said)) {
    const entry = /Offending \S+ key in (.+?)\r?$/m.exec(said)?.[1] ?? "your known_hosts";
    return blocked(
      `The host key of ${destination} has changed, so someone may be posing as it. If you know why it changed, remove the old key at ${entry}, then connect again.`,
    );
  }
  if (said.includes("Host key verification failed"))
    return blocked(
      couldAsk
        ? `The host key of ${destination} was not accepted.`
        : `The host key of ${destination} is not known yet. ${inTerminal} SSH's question about it.`,
    );
  if (/Permission denied \(|Too many authentication failures/.test(said))
    return blocked(
      couldAsk
        ? `${destination} refused the sign-in. If the passphrase or password was right, check that "ssh ${destination}" works. ${lastLine(said)}`
        : `${destination} needs a passphrase or a password, or has refused your key. ${inTerminal} it.`,
    );
  const reason = lastLine(said) || "SSH ended without a reason.";
  return new SshFailure(`${destination} cannot be reached. ${reason}`, false);
}
