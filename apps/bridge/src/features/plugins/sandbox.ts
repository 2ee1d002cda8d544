import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { BackendCommand, BackendSandbox, Enclosure } from "@trestle/plugin-host/model/sandbox";
import type { Grants, Refused } from "@trestle/protocol/sandbox";
import { type FileRules, RUN_FOLDERS } from "@trestle/sandbox/protocol";
import { isInside, resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { secureSocketFolder } from "@trestle/system/sockets";
import { WORKER_SCRIPT } from "../../platform/installation.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import { emptyFolderIn, sandboxFile, underWarden, withFilesHidden } from "../../runtime/sandbox/command.ts";
import { harmlessOf } from "../../runtime/sandbox/environment.ts";
import { grantToWrite, joinRules, rulesFor, trestlesOwn } from "../../runtime/sandbox/file-rules.ts";
import { hostOf } from "../../runtime/sandbox/hosts.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";
import type { Wardens } from "../../runtime/sandbox/wardens.ts";
import { pluginsSocketFolder } from "../../runtime/signal-sockets.ts";
import { gitOrNull } from "../../workspace/git/git.ts";

const SUBJECT = "plugin:";

/** What any program needs in order to run. */
const SYSTEM =
  "/bin /sbin /lib /lib32 /lib64 /usr /etc /opt /nix /System /Library /private/etc /private/var/db".split(
    " ",
  );

/** Says what plugins' backends may use. */
export class PluginSandboxes implements BackendSandbox {
  constructor(
    private readonly paths: HomePaths,
    private readonly projects: Projects,
    private readonly sandboxes: Sandboxes,
    private readonly wardens: Wardens,
  ) {}

  problem(): Promise<string | null> {
    return this.sandboxes.problem();
  }

  onRefusal(listener: (pluginId: string, refused: Refused) => void): void {
    const tell = (subject: string, refused: Refused): void =>
      listener(subject.slice(SUBJECT.length), refused);
    this.wardens.refusals.listen(
      ({ subject, path }) =>
        subject.startsWith(SUBJECT) &&
        tell(subject, { kind: "write", target: path, grant: grantToWrite(path) }),
    );
    this.wardens.questions.listen((question) => {
      if (!question.warden.subject.startsWith(SUBJECT)) return;
      question.answer(false);
      tell(question.warden.subject, { kind: "hosts", target: hostOf(question), grant: hostOf(question) });
    });
  }

  async enclose(command: BackendCommand, enclosure: Enclosure): Promise<BackendCommand> {
    const { paths } = this;
    const { pluginId, grants, root, readable, writable, descriptors } = enclosure;
    await mkdir(paths.worktrees, { recursive: true });
    const base = { tools: await this.sandboxes.tools(), emptyFolder: await emptyFolderIn(paths) };
    const own = joinRules(
      { hidden: trestlesOwn(paths), readable, writable },
      await this.forAgents(enclosure),
    );
    if (!grants) {
      const files = joinRules(own, { hidden: [RUN_FOLDERS], writable: ["/", root, paths.worktrees] });
      return { ...withFilesHidden({ ...base, files }, command), isWrapped: true };
    }
    const temporaryFolder = resolveLinks(join(paths.sandboxes, "plugins", pluginId));
    await mkdir(temporaryFolder, { recursive: true });
    const interpreters = command.argv.slice(0, 1).filter((path) => !isInside(root, path));
    const programs = [process.execPath, ...Object.values(base.tools), ...interpreters];
    const files = joinRules(own, await this.rulesOf(grants), {
      hidden: ["/", homedir()],
      readable: [
        ...SYSTEM,
        root,
        WORKER_SCRIPT,
        ...programs.map(resolveLinks).flatMap((path) => [path, join(path, "../../lib")]),
      ],
      writable: [temporaryFolder],
    });
    const env = {
      ...harmlessOf(command.env, grants.variables, /^(HOME|PLANEAI_PLUGIN_\w+)$/),
      NODE_OPTIONS: `--require ${JSON.stringify(sandboxFile("node-proxy"))}`,
    };
    const bridge = { socket: await this.wardens.listen(), subject: SUBJECT + pluginId };
    const network = { hosts: grants.hosts, quietHosts: [], opening: { hosts: [], ports: [] } };
    const policy = { ...base, ...network, files, env, bridge, temporaryFolder, descriptors, unwatched: [] };
    return { ...underWarden(policy, command), isWrapped: true };
  }

  /** A plugin's agent is sent the paths of attachments, and is given the command and a socket. */
  private async forAgents({ runsAgents }: Enclosure): Promise<Partial<FileRules>> {
    if (!runsAgents) return {};
    const sockets = pluginsSocketFolder(this.paths);
    const folders = [this.paths.attachments, join(this.paths.root, "bin")];
    for (const path of [sockets, join(sockets, "socket")]) secureSocketFolder(path);
    for (const folder of folders) await mkdir(folder, { recursive: true });
    return { readable: [...folders, sockets] };
  }

  private async rulesOf({ read, write }: Grants): Promise<FileRules> {
    const placesIn = async (listed: string[]): Promise<string[]> => [
      ...(listed.includes("$WORKTREES") ? [this.paths.worktrees] : []),
      ...(listed.includes("$PROJECTS") ? await this.projectFolders() : []),
    ];
    const pathsIn = (listed: string[]): string[] => listed.filter((path) => !path.startsWith("$"));
    return joinRules(await rulesFor(this.paths, { read: pathsIn(read), write: pathsIn(write) }), {
      readable: await placesIn(read),
      writable: await placesIn(write),
    });
  }

  /** With their repositories, which may reach beyond them. */
  private async projectFolders(): Promise<string[]> {
    const folders: string[] = [];
    for (const project of this.projects.list()) {
      folders.push(project.path);
      for (const { repository } of keysOf(project)) {
        const asked = ["rev-parse", "--path-format=absolute", "--git-common-dir"];
        const common = await gitOrNull(join(project.path, repository), asked).catch(() => null);
        if (common) folders.push(common);
      }
    }
    return folders;
  }
}
