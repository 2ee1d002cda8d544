import type { ItemBody } from "@trestle/protocol/transcript";
import { COMPACTION } from "@trestle/protocol/transcript-text";
import ChevronsDownUp from "lucide-solid/icons/chevrons-down-up";
import type { JSX } from "solid-js";
import { Spinner } from "../../ui/states.tsx";
import { Disclosure } from "./disclosure.tsx";
import { Markdown } from "./markdown.tsx";

export default function Compaction(props: { body: Extract<ItemBody, { type: "compaction" }> }): JSX.Element {
  return (
    <Disclosure
      icon={props.body.status === "running" ? <Spinner /> : <ChevronsDownUp />}
      summary={COMPACTION[props.body.status]}
      bare={props.body.summary === ""}
    >
      <Markdown
        text={props.body.summary}
        streaming={false}
        class="ml-1.5 border-l pl-4 text-muted-foreground"
      />
    </Disclosure>
  );
}
