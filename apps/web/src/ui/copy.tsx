import Check from "lucide-solid/icons/check";
import Copy from "lucide-solid/icons/copy";
import { createSignal, type JSX } from "solid-js";
import { copyText } from "./browser.ts";
import { IconButton } from "./button.tsx";
import { attempt } from "./toasts.tsx";

const CONFIRMATION_MS = 1500;

export function CopyButton(props: { text: string; label: string; class?: string }): JSX.Element {
  const [copied, setCopied] = createSignal(false);
  const copy = async (): Promise<void> => {
    setCopied(await attempt("Could not copy", () => copyText(props.text)));
    setTimeout(() => setCopied(false), CONFIRMATION_MS);
  };
  return (
    <IconButton
      icon={copied() ? Check : Copy}
      label={props.label}
      size="icon-sm"
      class={props.class}
      onClick={copy}
    />
  );
}

/** A command for the user to run. */
export function CommandLine(props: { command: string }): JSX.Element {
  return (
    <div class="flex items-center gap-2 rounded-md border bg-code py-0.5 pr-0.5 pl-2.5 text-code-foreground">
      <code class="wrap-anywhere min-w-0 flex-1 font-mono text-xs">{props.command}</code>
      <CopyButton text={props.command} label="Copy command" />
    </div>
  );
}
