import { KiB, MiB } from "@trestle/protocol/limits";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { RunFile } from "@trestle/protocol/run-file";
import { isOlder } from "@trestle/protocol/versions";
import { z } from "zod";
import { VERSION } from "../../platform/installation.ts";
import type { ProgramResult } from "../../platform/run-program.ts";
import type { SshConnection } from "../../runtime/ssh/connection.ts";
import type { Archive } from "./archive.ts";
import * as scripts from "./scripts.ts";

const OLDEST_NODE = "20.19";
const SPARE_BYTES = 20 * MiB;
const INSTALL_MS = 30 * 60_000;

const Flag = z.string().optional().transform(Boolean);
const Survey = z.object({
  system: z.string(),
  folder: z.string(),
  home: z.string(),
  git: z.string(),
  tar: Flag,
  nodes: z.preprocess((text) => JSON.parse(String(text ?? "[]")), z.array(z.tuple([z.string(), z.string()]))),
  freeKiB: z.coerce.number(),
  hasHome: Flag,
  isRunning: Flag,
  installed: z.string().optional(),
});

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

function refuse(message: string): never {
  throw new Refusal("PRECONDITION_FAILED", message);
}

function refuseFailed({ destination }: SshConnection, what: string, { stderr }: ProgramResult): never {
  if (/No space left|quota exceeded|disk is full|Wrote only \d+ of/i.test(stderr))
    refuse(`The disk of ${destination} is full. Free some space there, then try again.`);
  refuse(`Trestle could not be ${what} on ${destination}. ${stderr.slice(-1500)}`);
}

/** What it takes to have this version on another machine. Making one checks the machine, and changes nothing there. */
export class Installation {
  readonly traces: scripts.Traces = {};

  private constructor(
    private readonly ssh: SshConnection,
    private readonly survey: z.infer<typeof Survey>,
    private readonly node: [version: string, path: string],
    /** Null if the machine has this version already, or a later one. */
    private readonly archive: Archive | null,
  ) {}

  static async prepare(ssh: SshConnection, signal: AbortSignal): Promise<Installation> {
    const { destination } = ssh;
    const result = await ssh.run(scripts.SURVEY, { signal });
    const survey = Survey.safeParse(scripts.readAnswers(result.stdout)).data;
    if (!survey || !["Linux", "Darwin"].includes(survey.system))
      refuse(`${destination} did not answer as Linux or macOS would. ${result.stderr.slice(-300)}`.trim());
    const node = survey.nodes.find(([version]) => !isOlder(version, OLDEST_NODE));
    if (!node) {
      const has = survey.nodes[0] ? `has Node ${survey.nodes[0][0]}` : "has no Node";
      refuse(`${destination} ${has}. Install Node ${OLDEST_NODE} or later there, then try again.`);
    }
    const missing = (!survey.git && "git") || (!survey.tar && "tar");
    if (missing) refuse(`${destination} has no ${missing}. Install it there, then try again.`);
    if (survey.installed && !isOlder(survey.installed, VERSION))
      return new Installation(ssh, survey, node, null);
    const archive = await (await import("./archive.ts")).archiveInstallation();
    const [free, needed] = [survey.freeKiB * KiB, archive.unpackedBytes + SPARE_BYTES];
    if (free < needed)
      refuse(
        `The disk of ${destination} is too full. It has ${megabytes(free)} free, and Trestle needs ${megabytes(needed)}.`,
      );
    return new Installation(ssh, survey, node, archive);
  }

  get plan(): string[] {
    const { folder, git, hasHome, home, installed, isRunning } = this.survey;
    const tools = `It has Node ${this.node[0]} and ${git.replace("version ", "")}.`;
    const copying = this.archive
      ? `Trestle ${VERSION} (${megabytes(this.archive.unpackedBytes)}) will be copied to ${folder}. If the machine differs from this one, npm fetches its native parts.`
      : `Trestle ${installed} is in ${folder} already, so nothing will be copied.`;
    const data = hasHome
      ? `It takes over the data in ${home}, which an older Trestle cannot open afterwards.`
      : `It keeps its data in ${home}.`;
    const starting = isRunning
      ? `The Trestle that is running on ${home} goes on, and is connected as it is.`
      : `It will run as your user, and listen only on that machine's loopback. ${data}`;
    return [tools, copying, starting];
  }

  async copy(onStep: (text: string) => void, signal: AbortSignal): Promise<void> {
    if (!this.archive) return;
    const { packed: input } = this.archive;
    onStep(`Copying Trestle ${VERSION} (${megabytes(input.length)} packed)`);
    const onOutput = (text: string): unknown =>
      text.includes("trestle:step=npm") &&
      onStep("Fetching the native parts with npm, which can take minutes");
    this.traces.release = `release-${Date.now()}-${VERSION}`;
    const script = scripts.install(this.node[1], this.traces.release);
    const result = await this.ssh.run(script, { input, onOutput, signal, deadlineMs: INSTALL_MS });
    if (result.code !== 0) refuseFailed(this.ssh, "installed", result);
  }

  /** Undoes what this attempt did, and nothing that anyone else has done since. Resolves with what to tell the user. */
  async takeBack(failure: unknown): Promise<unknown> {
    const result = await this.ssh.run(scripts.takeBack(this.traces)).catch(() => null);
    if (result?.code === 0) return failure;
    const advice = `Trestle may be installed in ${this.survey.folder} there by now, and running. Adding the machine again takes it up.`;
    return new Refusal("PRECONDITION_FAILED", `${messageOf(failure)} ${advice}`);
  }
}

export interface FoundBridge extends RunFile {
  /** The CLI's script in the installation that was copied there. */
  program: string;
}

/** Null if it is stopped, and `listenOn` does not say how to start it. */
export async function findBridge(
  ssh: SshConnection,
  listenOn: scripts.Start | null,
  traces: scripts.Traces = {},
): Promise<FoundBridge | null> {
  const result = await ssh.run(scripts.findBridge(listenOn));
  const { folder, isGone, madeHome, runFile, started } = scripts.readAnswers(result.stdout);
  Object.assign(traces, madeHome && { madeHome: true }, started && { started: true });
  if (result.code !== 0) refuseFailed(ssh, "started", result);
  if (isGone)
    refuse(`Trestle or its Node is gone from ${ssh.destination}. Remove this environment, and add it again.`);
  if (!runFile) return null;
  return { ...RunFile.parse(JSON.parse(runFile)), program: `${folder}/current/apps/cli/dist/trestle.js` };
}
