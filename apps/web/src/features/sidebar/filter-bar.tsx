import X from "lucide-solid/icons/x";
import { type JSX, onMount } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { Picker } from "../../ui/picker.tsx";
import { FILTERS, filter, setFilter } from "./triage.ts";

const STATES = (Object.keys(FILTERS) as (keyof typeof FILTERS)[]).map((id) => ({ id, label: id }));

export default function FilterBar(): JSX.Element {
  let field!: HTMLInputElement;
  onMount(() => field.focus());
  return (
    <search class="mx-2 mt-2 flex flex-none items-center rounded-md border border-sidebar-border bg-sidebar-control pr-0.5 pl-2 has-[input:focus]:border-ring/70">
      <input
        ref={field}
        aria-label="Filter by title, branch or agent"
        placeholder="Filter…"
        class="h-7 w-0 min-w-12 flex-1 outline-none pointer-coarse:text-[16px]"
        value={filter()?.text ?? ""}
        onInput={() => setFilter((old) => old && { ...old, text: field.value })}
        onKeyDown={(event) => event.key === "Escape" && setFilter(null)}
      />
      <Picker
        label="State"
        options={STATES}
        value={filter()?.state}
        onChange={(state) => setFilter((old) => old && { ...old, state })}
      />
      <IconButton icon={X} label="Clear the filter" size="icon-sm" onClick={() => setFilter(null)} />
    </search>
  );
}
