import type { App } from "./app.ts";

/** The sandbox drops these without a word, and a button that asks first would seem to do nothing. */
export function replaceModals(app: App): void {
  const show = (type: "info" | "warning", title: string, description = ""): void =>
    void app.toast({ type, title, description }).catch(console.error);
  const cancel =
    <Answer>(name: string, answer: Answer) =>
    (question = ""): Answer => {
      console.warn(
        `${name}() cannot open in a frame, and was answered as cancelled. Ask in the panel itself.`,
      );
      show("warning", "A plugin's question cannot be shown, so it was cancelled", String(question));
      return answer;
    };
  window.alert = (message: unknown = "") => show("info", String(message));
  window.confirm = cancel("confirm", false);
  window.prompt = cancel("prompt", null);
}
