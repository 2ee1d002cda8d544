import type { Mode } from "@trestle/protocol/thread";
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
    id: "full-access",
    label: "Full access",
    description: "Nothing asks, and plugins' write tools run.",
    icon: ShieldOff,
  },
];

export const modeLabel = (mode: Mode): string => MODES.find(({ id }) => id === mode)?.label ?? mode;
