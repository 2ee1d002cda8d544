import type { Scheme, Theme } from "@trestle/protocol/plugin";
import type { JSX } from "solid-js";
import { preferredScheme } from "../../workbench/appearance.ts";

/** The app in miniature, as it would look if this theme were chosen now. Null is the app's own. */
export function ThemePreview(props: { theme: Theme | null }): JSX.Element {
  const scheme = (): Scheme =>
    !props.theme || props.theme.variables[preferredScheme()] ? preferredScheme() : props.theme.appearance;
  return (
    <div
      aria-hidden="true"
      data-palette={scheme()}
      class="flex h-24 bg-background"
      style={props.theme?.variables[scheme()]}
    >
      <div class="flex w-[30%] flex-col gap-1.5 border-sidebar-border border-r bg-sidebar p-1.5 pt-2.5">
        <div class="mx-1 h-1 w-3/5 rounded-full bg-sidebar-foreground" />
        <div class="h-2.5 rounded-sm bg-sidebar-selected" />
        <div class="mx-1 h-1 rounded-full bg-sidebar-muted/60" />
        <div class="mx-1 h-1 w-1/2 rounded-full bg-sidebar-muted/60" />
      </div>
      <div class="flex flex-1 flex-col gap-1.5 p-2">
        <div class="h-3.5 w-1/2 self-end rounded-sm bg-message" />
        <div class="h-1 w-5/6 rounded-full bg-foreground/80" />
        <div class="h-1 w-3/5 rounded-full bg-muted-foreground/70" />
        <div class="mt-auto flex justify-end rounded-md border border-input bg-raised p-1">
          <div class="size-3.5 rounded-sm bg-primary" />
        </div>
      </div>
    </div>
  );
}
