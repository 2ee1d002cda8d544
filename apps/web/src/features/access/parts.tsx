import TriangleAlert from "lucide-solid/icons/triangle-exclamation-point";
import type { JSX, ParentProps } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { closeDialog } from "../../workbench/dialog-host.tsx";

export function Caution(props: ParentProps): JSX.Element {
  return (
    <p class="flex gap-2 rounded-lg bg-warning-surface p-2.5 text-warning-foreground">
      <TriangleAlert class="mt-0.75" />
      {props.children}
    </p>
  );
}

export function Secret(props: { label: string; text: string }): JSX.Element {
  return (
    <figure aria-label={props.label} class="flex flex-col gap-1">
      <figcaption class="font-medium">{props.label}</figcaption>
      <div class="flex items-start gap-2 rounded-md border bg-code py-0.5 pr-0.5 pl-2.5 text-code-foreground">
        <code class="min-w-0 flex-1 select-all whitespace-pre-wrap break-all py-1 font-mono text-xs">
          {props.text}
        </code>
        <CopyButton text={props.text} label={`Copy ${props.label.toLowerCase()}`} />
      </div>
    </figure>
  );
}

/** Shows what the bridge keeps only a hash of, and so can never show again. */
export function ShownOnce(props: ParentProps<{ title: string }>): JSX.Element {
  return (
    <Dialog title={props.title} class="max-w-lg">
      <div class="flex min-h-0 flex-col gap-3 overflow-y-auto px-4 py-2">{props.children}</div>
      <footer class="flex justify-end px-4 pt-2 pb-4">
        <Button variant="default" autofocus onClick={closeDialog}>
          Done
        </Button>
      </footer>
    </Dialog>
  );
}
