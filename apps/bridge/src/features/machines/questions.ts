import { Changes } from "@trestle/system/changes";
import type { SshTerminal } from "../../runtime/ssh/connection.ts";

const KEPT_CHARACTERS = 16_000;

/** The terminal in which SSH asks about a host key or for a passphrase. It is kept only in memory, for one sign-in. */
export class Questions implements SshTerminal {
  readonly changes = new Changes();
  readonly typed = new Changes<string>();
  screen = "";

  show(text: string): void {
    this.screen = (this.screen + text).slice(-KEPT_CHARACTERS);
    this.changes.notify();
  }

  onTyped(listener: (text: string) => void): () => void {
    return this.typed.listen(listener);
  }

  clear(): void {
    this.screen = "";
    this.changes.notify();
  }
}
