import type { ProviderKind } from "@trestle/protocol/provider";
import type { Mode } from "@trestle/protocol/thread";
import Box from "lucide-solid/icons/box";
import FilePen from "lucide-solid/icons/file-pen";
import ShieldCheck from "lucide-solid/icons/shield-check";
import ShieldOff from "lucide-solid/icons/shield-off";
import type { PickerOption } from "../ui/picker.tsx";

export const MODES: PickerOption<Mode>[] = [
  {
    id: "approval-required",
    label: "Ask first",
    description: "Edits and commands wait for your approval.",
    icon: ShieldCheck,
  },
  {
    id: "auto-accept-edits",
    label: "Accept edits",
    description: "Edits in its folder go ahead without asking.",
    icon: FilePen,
  },
  {
    id: "sandboxed",
    label: "Sandboxed",
    description: "It is shut in with its worktree, and only a new host asks.",
    icon: Box,
  },
  {
    id: "full-access",
    label: "Full access",
    description: "Nothing asks, and plugins' write tools run.",
    icon: ShieldOff,
  },
];

const IN_TERMINAL: Record<Mode, string> = {
  sandboxed: "It starts with its auto-approve flag, and cannot get out of its worktree.",
  "approval-required": "The agent asks as its own settings say.",
  "auto-accept-edits": "In a terminal, the same as Ask first.",
  "full-access": "It starts with its auto-approve flag, and plugins' write tools run.",
};

const IN_PLUGIN: Partial<Record<Mode, string>> = {
  "approval-required": "The agent asks as its plugin decides.",
  "auto-accept-edits": "For a plugin's agent, the same as Ask first.",
  "full-access": "It is told not to ask, if it supports that, and plugins' write tools run.",
};

/** Trestle does not see what an agent in a terminal or a plugin asks, so there a mode promises less. */
export function modesFor(kind: ProviderKind | undefined): PickerOption<Mode>[] {
  if (kind !== "terminal" && kind !== "plugin") return MODES;
  const descriptions = kind === "plugin" ? IN_PLUGIN : IN_TERMINAL;
  return MODES.map((mode) => ({ ...mode, description: descriptions[mode.id] })).filter(
    (mode) => mode.description,
  );
}

export const modeLabel = (mode: Mode): string => MODES.find(({ id }) => id === mode)?.label ?? mode;
