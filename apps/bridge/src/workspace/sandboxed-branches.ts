import { mkdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@trestle/protocol/refusal";
import { readTextFile } from "@trestle/system/files";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import writeFileAtomic from "write-file-atomic";
import type { CheckoutKey } from "../records/threads/checkouts.ts";
import type { Threads } from "../records/threads/threads.ts";
import type { Transcripts } from "../records/transcript/transcripts.ts";
import { git, gitOrNull } from "./git/git.ts";
import { listTips, RefCopy, removeLinks, type Tips } from "./git/ref-copy.ts";
import { listWorktrees, resolveCommit } from "./git/repository.ts";

const HEADS = "refs/heads/";

export interface LinkedCheckout extends CheckoutKey {
  position: number;
  root: string;
  gitFolder: string;
}

interface Ledger {
  /** The branches that the sandbox may move. */
  own: string[];
  /** The branches, and the remotes' too, as the sandbox and the repository last agreed on them. */
  agreed: Tips;
}

/** The git folder that a linked worktree shares with its repository. */
export const commonFolderOf = ({ gitFolder }: LinkedCheckout): string => resolve(gitFolder, "../..");

const nameOf = (ref: string): string => ref.replace(HEADS, "");

/** Carries a sandbox's commits from its copy of the refs to its branch, and nothing else that it does to that copy. */
export class SandboxedBranches {
  private readonly steps = new KeyedQueue();
  private readonly packing = new KeyedQueue();
  private readonly packed = new Map<string, string>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly folder: string,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
  ) {}

  /** Readies the copy for a program that is about to start. The branch that is checked out at first is the sandbox's. */
  async open(checkout: LinkedCheckout): Promise<RefCopy> {
    const common = commonFolderOf(checkout);
    await this.steps.run(checkout.root, async () => {
      if (this.ledgerOf(checkout)) return;
      const head = await this.headOf(checkout);
      const { baseBranch } = this.threads.checkout(checkout);
      if (head === HEADS + baseBranch)
        throw new Refusal(
          "CONFLICT",
          `A sandbox may not move its base, and this worktree is on ${baseBranch}. Switch it to another branch.`,
        );
      await rm(this.folderOf(checkout), { recursive: true, force: true });
      await mkdir(this.folderOf(checkout), { recursive: true });
      const agreed = await branchesIn(common);
      await this.copyOf(checkout).renew({});
      this.save(checkout, { agreed, own: head ? [head] : [] });
    });
    await this.settle(checkout);
    await this.packing.run(common, async () => {});
    return this.copyOf(checkout);
  }

  /** A sandbox that has no copy of the refs was given its branch by name, and could not commit to another. */
  canGrant(checkout: LinkedCheckout): boolean {
    return this.threads.require(checkout.threadId).mode !== "sandboxed" || this.ledgerOf(checkout) !== null;
  }

  /** Puts a branch into the copy as the sandbox's own, so that it is there when HEAD comes to it. */
  async grant(checkout: LinkedCheckout, ref: string): Promise<void> {
    await this.steps.run(checkout.root, async () => {
      const ledger = this.ledgerOf(checkout);
      if (ledger) this.save(checkout, { ...ledger, own: [...new Set([...ledger.own, ref])] });
    });
    await this.settle(checkout);
  }

  /** Comes before anything reads the checkout from outside. */
  settle(checkout: LinkedCheckout): Promise<void> {
    return this.steps.run(checkout.root, async () => {
      const ledger = this.ledgerOf(checkout);
      if (!ledger) return;
      const before = structuredClone(ledger);
      await removeLinks(checkout.gitFolder, "modules");
      const copy = this.copyOf(checkout);
      const inside = await copy.read();
      const head = await this.headOf(checkout);
      if (head) await this.judgeHead(checkout, ledger, head, inside);
      for (const ref of ledger.own) await this.carryOut(checkout, ledger, ref, inside[ref]);
      const real = await branchesIn(commonFolderOf(checkout));
      // In the middle of the user's own rename or switch, their new branch would pass for a stranger's.
      const isChanging =
        head !== (await this.headOf(checkout)) || (head && ledger.agreed[head] && !real[head]);
      if (isChanging) return this.save(checkout, ledger);
      // The name of a branch that is gone may pass to another thread.
      ledger.own = ledger.own.filter((ref) => real[ref] || !ledger.agreed[ref]);
      this.protectObjects(checkout, ledger, real);
      const strayed = Object.keys(ledger.agreed).filter(
        (ref) => ref.startsWith(HEADS) && inside[ref] !== ledger.agreed[ref],
      );
      const { turn } = this.threads.require(checkout.threadId);
      // A commit that is being made could be lost in the swap, so a turn goes on with the refs that it began with.
      const mayWait =
        turn !== null && turn.state !== "starting" && ledger.own.every((ref) => inside[ref] === real[ref]);
      if (!mayWait && (strayed.length > 0 || !isDeepStrictEqual(real, ledger.agreed))) {
        const moved = strayed.filter((ref) => inside[ref] && !ledger.own.includes(ref)).map(nameOf);
        if (moved.length > 0)
          this.warn(
            checkout,
            `The sandbox may move only its own branch. What it did to ${moved.join(", ")} has no effect.`,
          );
        await copy.renew(
          Object.fromEntries(Object.entries(inside).filter(([ref]) => !real[ref] && !ledger.agreed[ref])),
        );
        ledger.agreed = real;
      }
      if (!isDeepStrictEqual(ledger, before)) this.save(checkout, ledger);
    });
  }

  /** For a sandbox in which nothing runs any longer. */
  async close(checkout: LinkedCheckout): Promise<void> {
    await this.settle(checkout);
    await this.steps.run(checkout.root, async () => {
      const ledger = this.ledgerOf(checkout);
      if (ledger) await this.keepTheRest(checkout, ledger);
      await rm(this.folderOf(checkout), { recursive: true, force: true });
      this.packed.delete(checkout.root);
    });
  }

  async drained(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.steps.drained(), this.packing.drained()]);
  }

  /** Its other branches and its tags get names of their own, so that none hides or passes for one of the user's. */
  private async keepTheRest(checkout: LinkedCheckout, { agreed, own }: Ledger): Promise<void> {
    const { root, threadId } = checkout;
    const copy = this.copyOf(checkout);
    const branches = Object.entries(await copy.read()).filter(([ref]) => !agreed[ref] && !own.includes(ref));
    const kept: string[] = [];
    for (const [ref, object = ""] of [...branches, ...Object.entries(await copy.ownTags())]) {
      const [, kind, name] = /^(refs\/\w+)\/(.*)/.exec(ref) ?? [];
      const apart = `sandbox/${threadId.slice(0, 8)}-${object.slice(0, 7)}/${name}`;
      if ((await gitOrNull(root, ["update-ref", `${kind}/${apart}`, object])) !== null) kept.push(apart);
    }
    const stashes = await copy.stashes();
    for (const { commit, message } of stashes)
      await gitOrNull(root, ["stash", "store", `--message=${message}`, commit]);
    if (kept.length > 0)
      this.warn(checkout, `The sandbox's other branches and tags are kept as ${kept.join(", ")}.`);
    if (stashes.length > 0)
      this.warn(checkout, 'What was stashed in the sandbox is now in the repository\'s "git stash list".');
  }

  /** A branch that is new becomes the sandbox's. From any other, HEAD is taken off, or the next commit would move that. */
  private async judgeHead(
    checkout: LinkedCheckout,
    ledger: Ledger,
    head: string,
    inside: Tips,
  ): Promise<void> {
    const { root } = checkout;
    if (ledger.own.includes(head)) return;
    const outside = await resolveCommit(root, head);
    // A new branch could also hide a tag, or a remote's branch, of the same name.
    const isNew =
      head.startsWith(HEADS) &&
      !ledger.agreed[head] &&
      (outside || !(await resolveCommit(root, nameOf(head))));
    if (isNew && (await this.isFree(checkout, head))) return void ledger.own.push(head);
    const commit = inside[head] ?? outside ?? ledger.agreed[ledger.own.at(-1) ?? ""];
    if (commit) await git(root, ["update-ref", "--no-deref", "HEAD", commit]);
    const back =
      ledger.own.length > 0 ? ` "git switch ${nameOf(ledger.own.at(-1) ?? "")}" goes back to its own.` : "";
    this.warn(
      checkout,
      `The sandbox may not work on ${nameOf(head)}, so the worktree is now on no branch.${back}`,
    );
  }

  private async carryOut(
    checkout: LinkedCheckout,
    ledger: Ledger,
    ref: string,
    tip: string | undefined,
  ): Promise<void> {
    const { agreed } = ledger;
    if (!tip || tip === agreed[ref]) return;
    const update = [
      "--git-dir=.",
      "update-ref",
      "-m",
      "trestle: from the sandbox",
      ref,
      tip,
      agreed[ref] ?? "",
    ];
    if (await this.isFree(checkout, ref)) await gitOrNull(commonFolderOf(checkout), update);
    if ((await resolveCommit(checkout.root, ref)) === tip) agreed[ref] = tip;
    else {
      const rescue = `"git cherry-pick ${tip.slice(0, 12)}" brings back the last one`;
      this.warn(
        checkout,
        `${nameOf(ref)} is in use outside the sandbox, or was moved there, so it lacks the sandbox's latest commits. ${rescue}.`,
      );
    }
  }

  private async isFree({ root }: LinkedCheckout, ref: string): Promise<boolean> {
    return (await listWorktrees(root)).every((other) => other.root === root || other.branch !== nameOf(ref));
  }

  /** A sandbox has to write among the loose objects, and so could delete them. It cannot touch a pack. */
  private protectObjects(checkout: LinkedCheckout, { own }: Ledger, real: Tips): void {
    const common = commonFolderOf(checkout);
    const others = JSON.stringify(Object.entries(real).filter(([ref]) => !own.includes(ref)));
    if (this.packed.get(checkout.root) === others) return;
    this.packed.set(checkout.root, others);
    const repack = ["--git-dir=.", "repack", "-dlnq", "--geometric=2", "--no-write-bitmap-index"];
    void this.packing.run(common, () =>
      git(common, repack, { signal: this.stopping.signal }).catch(() => {}),
    );
  }

  private headOf({ root }: LinkedCheckout): Promise<string | null> {
    return gitOrNull(root, ["symbolic-ref", "--quiet", "HEAD"]);
  }

  private folderOf({ threadId, position }: LinkedCheckout): string {
    return join(this.folder, threadId, "git", String(position));
  }

  private copyOf(checkout: LinkedCheckout): RefCopy {
    return new RefCopy(this.folderOf(checkout), commonFolderOf(checkout));
  }

  private ledgerOf(checkout: LinkedCheckout): Ledger | null {
    return JSON.parse(readTextFile(join(this.folderOf(checkout), "ledger.json")) ?? "null") as Ledger | null;
  }

  private save(checkout: LinkedCheckout, ledger: Ledger): void {
    writeFileAtomic.sync(join(this.folderOf(checkout), "ledger.json"), JSON.stringify(ledger));
  }

  private warn({ threadId, repository }: LinkedCheckout, text: string): void {
    this.transcripts.notice(threadId, {
      level: "warning",
      text: repository ? `${repository}: ${text}` : text,
    });
  }
}

const branchesIn = (common: string): Promise<Tips> => listTips(common, ["refs/heads", "refs/remotes"]);
