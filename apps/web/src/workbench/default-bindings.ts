import type { KeybindingRule } from "@trestle/protocol/keybindings";

// Browsers keep Mod+N, Mod+T and Mod+W for themselves.
export const DEFAULT_BINDINGS: KeybindingRule[] = [
  // Ctrl+K and Tab belong to a terminal's program, so the keyboard needs another way out.
  { key: "mod+shift+k", command: "palette.open", when: "terminalFocus" },
  { key: "mod+k", command: "palette.open" },
  { key: "mod+shift+o", command: "thread.new" },
  { key: "mod+[", command: "thread.previous" },
  { key: "mod+]", command: "thread.next" },
  { key: "mod+shift+x", command: "attention.next" },
  { key: "mod+shift+d", command: "changes.open" },
  { key: "mod+p", command: "files.find", when: "!terminalFocus" },
  { key: "mod+shift+f", command: "files.search", when: "!terminalFocus" },
  { key: "mod+s", command: "files.save" },
  { key: "mod+l", command: "selection.add", when: "!terminalFocus" },
  { key: "j", command: "changes.nextHunk", when: "panelFocus" },
  { key: "k", command: "changes.previousHunk", when: "panelFocus" },
  { key: "n", command: "changes.nextFile", when: "panelFocus" },
  { key: "p", command: "changes.previousFile", when: "panelFocus" },
  { key: "mod+f", command: "thread.find", when: "!terminalFocus" },
  { key: "mod+.", command: "thread.stop" },
  { key: "mod+shift+enter", command: "approval.approve" },
  { key: "mod+shift+a", command: "question.focus" },
  { key: "mod+i", command: "composer.focus" },
  { key: "mod+alt+o", command: "pane.other" },
  { key: "mod+b", command: "sidebar.toggle" },
  { key: "mod+\\", command: "panel.toggle" },
  { key: "ctrl+`", command: "terminal.toggle" },
  { key: "mod+,", command: "settings.open" },
];
