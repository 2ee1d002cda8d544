import type { JSX, ParentProps } from "solid-js";

export function SectionLayout(
  props: ParentProps<{ title: string; description: string; actions?: JSX.Element }>,
): JSX.Element {
  return (
    <div class="mx-auto flex w-full max-w-3xl flex-col gap-4 px-4 py-5 md:px-8 md:py-8">
      <header class="above-toasts flex flex-wrap items-end gap-x-6 gap-y-3">
        <div class="min-w-56 flex-1">
          <h2 class="font-semibold text-lg">{props.title}</h2>
          <p class="text-muted-foreground">{props.description}</p>
        </div>
        <div class="flex flex-wrap gap-2 empty:hidden">{props.actions}</div>
      </header>
      {props.children}
    </div>
  );
}

export function RowList(props: ParentProps<{ label: string }>): JSX.Element {
  return (
    <ul aria-label={props.label} class="divide-y rounded-lg border">
      {props.children}
    </ul>
  );
}

interface RowProps extends ParentProps {
  title: JSX.Element;
  badges?: JSX.Element;
  subtitle?: JSX.Element;
  actions?: JSX.Element;
}

export function Row(props: RowProps): JSX.Element {
  return (
    <li class="flex flex-col gap-2 py-2.5 pr-2.5 pl-3.5">
      <div class="flex items-center gap-2">
        <div class="min-w-0 flex-1">
          <div class="flex items-center gap-2">
            <h3 class="truncate font-medium">{props.title}</h3>
            {props.badges}
          </div>
          <p class="truncate text-muted-foreground text-xs leading-5">{props.subtitle}</p>
        </div>
        {props.actions}
      </div>
      {props.children}
    </li>
  );
}
