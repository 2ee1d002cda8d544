import { useEnvironment } from "../../client/context.ts";

/**
 * Up and Down go through earlier prompts, as in a shell. They do so only in a field that is empty or holds one of
 * those unchanged, so nothing typed is ever replaced. Returns whether the key was used.
 */
export function createRecall(
  threadId: string | undefined,
  show: (text: string) => void,
): (event: KeyboardEvent, field: HTMLTextAreaElement) => boolean {
  const { api } = useEnvironment();
  let earlier: string[] = [];
  return ({ key, altKey, ctrlKey, metaKey, shiftKey }, field) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[key];
    if (!step || altKey || ctrlKey || metaKey || shiftKey) return false;
    const { value, selectionStart, selectionEnd } = field;
    if (value === "" && step === 1) {
      void api.prompts.recent.query({ threadId }).then(
        (texts) => {
          earlier = texts.map((text) => text.replaceAll("\r\n", "\n"));
          if (field.value === "" && earlier[0]) show(earlier[0]);
        },
        () => {},
      );
      return true;
    }
    const place = earlier.indexOf(value);
    if (place < 0 || selectionStart !== selectionEnd || selectionEnd !== value.length) return false;
    show(place + step < 0 ? "" : (earlier[place + step] ?? value));
    return true;
  };
}
