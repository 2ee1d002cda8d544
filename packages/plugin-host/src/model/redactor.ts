import { SECRET_MARKER } from "@trestle/protocol/plugin";

// Anything shorter would be found all over ordinary text, and be given away by where.
const SHORTEST = 4;

/** Keeps a plugin's secrets out of its log and its error messages. It remembers replaced ones too. */
export class Redactor {
  private forms: string[] = [];

  learn(secrets: Iterable<unknown>): void {
    const forms = [...secrets].map(String).flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ "": secret }).toString().slice(1),
      // Output is logged a line at a time.
      ...secret.split(/\r?\n/),
    ]);
    this.forms = [...new Set([...this.forms, ...forms])]
      .filter((form) => form.length >= SHORTEST)
      .sort((a, b) => b.length - a.length);
  }

  /** Cuts after hiding, so that no part of a secret is left at the end. */
  clean(text: string, longest: number): string {
    const hidden = this.forms.reduce((rest, form) => rest.replaceAll(form, SECRET_MARKER), text);
    return hidden.length > longest ? `${hidden.slice(0, longest - 1)}…` : hidden;
  }
}
