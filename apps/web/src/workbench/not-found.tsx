import { A } from "@solidjs/router";
import Compass from "lucide-solid/icons/compass";
import type { JSX } from "solid-js";
import { EmptyState } from "../ui/states.tsx";
import { TitleBar } from "./title-bar.tsx";

export function NotFound(props: { title: string; description: string }): JSX.Element {
  return (
    <>
      <TitleBar title="Not found" />
      <EmptyState icon={Compass} title={props.title} description={props.description}>
        <A href="/" class="button" data-variant="outline">
          Go home
        </A>
      </EmptyState>
    </>
  );
}
