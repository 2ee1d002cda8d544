import type { ProviderEntry } from "@trestle/protocol/provider";

/** A provider that is a program on this machine. */
export interface Definition extends ProviderEntry {
  key: string;
  label: string;
  custom: boolean;
  install?: string;
  /** The package that has its preset's command. */
  npmPackage?: string;
  signIn?: string;
  /** Its latest conversation may be from any worktree of the repository. */
  resumesAcrossWorktrees?: boolean;
}
