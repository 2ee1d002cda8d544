import { newId } from "@trestle/protocol/ids";
import { LIMITS } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import type { LocalFile, Outgoing } from "../../client/attachments.ts";
import type { DraftField, DraftForm, Drafts } from "../../client/drafts.ts";
import { count, fileSize } from "../../ui/format.ts";
import { toast } from "../../ui/toasts.tsx";

/** A text field slows down long before a message is too long, so longer pastes are kept beside it. */
export const INLINE_PASTE_CHARACTERS = 20_000;

/** A message that the user has written and not sent. */
export class Draft {
  readonly text: DraftField<string>;
  readonly pastes: DraftField<string[]>;
  readonly files: DraftField<LocalFile[]>;
  private readonly form: DraftForm;

  /** `threadId` is "new" for the thread that is about to be started. */
  constructor(drafts: Drafts, threadId: string) {
    this.form = drafts.about("thread", threadId, "message");
    // Each part is a field of its own, so that a keystroke does not write the attachments again.
    this.text = this.form.field("text", "");
    this.pastes = this.form.field<string[]>("pastes", []);
    this.files = this.form.field<LocalFile[]>("files", []);
  }

  get isEmpty(): boolean {
    return this.text.get().trim() === "" && this.pastes.get().length + this.files.get().length === 0;
  }

  /** Why it cannot be sent as it is. */
  get problem(): string | undefined {
    const length = this.parts().reduce((total, part) => total + part.length + 2, -2);
    if (length <= LIMITS.promptCharacters) return undefined;
    return `This message has ${count(length, "character")}, and the limit is ${LIMITS.promptCharacters.toLocaleString()}. Shorten it, or attach the text as a file.`;
  }

  async attach(files: File[]): Promise<void> {
    for (const file of files) {
      try {
        if (file.size > LIMITS.attachmentBytes)
          throw new Error(
            `It is ${fileSize(file.size)}, and the limit is ${fileSize(LIMITS.attachmentBytes)}.`,
          );
        // A copy, since the file on disk may change or go before the draft is sent.
        const copy = new File([await file.arrayBuffer()], file.name, { type: file.type });
        if (this.files.get().length >= LIMITS.attachmentsPerMessage)
          throw new Error(`A message holds at most ${LIMITS.attachmentsPerMessage} files.`);
        this.files.set([...this.files.get(), { id: newId(), file: copy }]);
      } catch (error) {
        toast({ tone: "error", title: `Could not attach ${file.name}`, description: messageOf(error) });
      }
    }
  }

  toMessage(): Outgoing {
    return { id: newId(), text: this.parts().join("\n\n"), files: this.files.get() };
  }

  /** Takes an unsent message back for editing, ahead of whatever has been typed since. */
  putBack({ text, files }: Outgoing): void {
    if (text.length > INLINE_PASTE_CHARACTERS) this.pastes.set([text, ...this.pastes.get()]);
    else this.text.set([text, this.text.get()].filter(Boolean).join("\n\n"));
    this.files.set([...files, ...this.files.get()]);
  }

  clear(): void {
    this.form.discard();
  }

  private parts(): string[] {
    return [this.text.get().trimEnd(), ...this.pastes.get()].filter(Boolean);
  }
}
