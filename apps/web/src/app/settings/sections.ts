import Archive from "lucide-solid/icons/archive";
import Bell from "lucide-solid/icons/bell";
import Bot from "lucide-solid/icons/bot";
import Folder from "lucide-solid/icons/folder";
import HardDrive from "lucide-solid/icons/hard-drive";
import KeyRound from "lucide-solid/icons/key-round";
import Keyboard from "lucide-solid/icons/keyboard";
import Palette from "lucide-solid/icons/palette";
import Puzzle from "lucide-solid/icons/puzzle";
import Server from "lucide-solid/icons/server";
import type { Component } from "solid-js";
import { environments } from "../../client/environments.ts";
import type { Icon } from "../../ui/button.tsx";

export interface Section {
  /** The last part of its route. */
  id: string;
  label: string;
  icon: Icon;
  /** Those of one thread see it only if it is not `perEnvironment`. */
  forGuests?: boolean;
  /** The user chooses which environment it shows. Any other is about this browser, or the main environment. */
  perEnvironment?: boolean;
  load(): Promise<{ default: Component }>;
}

const SECTIONS: Section[] = [
  {
    id: "providers",
    label: "Providers",
    icon: Bot,
    perEnvironment: true,
    load: () => import("../../features/providers/providers-section.tsx"),
  },
  {
    id: "projects",
    label: "Projects",
    icon: Folder,
    perEnvironment: true,
    load: () => import("../../features/projects/projects-section.tsx"),
  },
  {
    id: "keybindings",
    label: "Keybindings",
    icon: Keyboard,
    load: () => import("../../features/keybindings/keybindings-section.tsx"),
  },
  {
    id: "notifications",
    label: "Notifications",
    icon: Bell,
    load: () => import("../../features/attention/notifications-section.tsx"),
  },
  {
    id: "archive",
    label: "Archive",
    icon: Archive,
    perEnvironment: true,
    load: () => import("../../features/threads/archive-section.tsx"),
  },
  {
    id: "disk",
    label: "Disk",
    icon: HardDrive,
    perEnvironment: true,
    load: () => import("../../features/threads/disk-section.tsx"),
  },
  {
    id: "appearance",
    label: "Appearance",
    icon: Palette,
    forGuests: true,
    load: () => import("../../features/themes/appearance-section.tsx"),
  },
  {
    id: "plugins",
    label: "Plugins",
    icon: Puzzle,
    perEnvironment: true,
    forGuests: true,
    load: () => import("../../features/plugins/settings/plugins-section.tsx"),
  },
  {
    id: "environments",
    label: "Environments",
    icon: Server,
    load: () => import("../../features/environments/environments-section.tsx"),
  },
  {
    id: "access",
    label: "Access",
    icon: KeyRound,
    perEnvironment: true,
    load: () => import("../../features/access/access-section.tsx"),
  },
];

export function availableSections(): Section[] {
  const [main] = environments();
  return SECTIONS.filter(
    ({ forGuests, perEnvironment }) => main?.isOwner || (forGuests && !(perEnvironment && main?.isConfined)),
  );
}
