export type { IBufferRange, IMarker, ITerminalAddon, Terminal } from "@xterm/headless";
