import Folder from "lucide-solid/icons/folder";
import ListFilter from "lucide-solid/icons/list-filter";
import Search from "lucide-solid/icons/search";
import SignalHigh from "lucide-solid/icons/signal-high";
import Tag from "lucide-solid/icons/tag";
import { type JSX, Show } from "solid-js";
import { Button, type Icon } from "../../ui/button.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { useBoard } from "./board-state.ts";
import { type Filters, NO_FILTERS } from "./filters.ts";
import { PRIORITY_OPTIONS } from "./marks.tsx";

export const SEARCH_ID = "task-search";

const KINDS: PickerOption<string>[] = [
  { id: "unblocked", label: "Not blocked" },
  { id: "blocked", label: "Blocked" },
  { id: "top", label: "Top level" },
];

export function FilterBar(props: { onLeave(): void }): JSX.Element {
  const { columns, environment, filters, setFilters, tags } = useBoard();
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") setFilters({ q: undefined });
    props.onLeave();
  };
  return (
    <search class="@container above-toasts flex flex-none items-center gap-0.5 px-2 py-1.5">
      <label class="mr-1 flex h-7 w-52 min-w-24 items-center gap-2 rounded-md border px-2 focus-within:border-ring pointer-coarse:h-9">
        <Search class="text-muted-foreground" />
        <input
          id={SEARCH_ID}
          aria-label="Search tasks"
          placeholder="Search"
          autocomplete="off"
          class="min-w-0 flex-1 outline-none"
          value={filters.q ?? ""}
          onInput={(event) => setFilters({ q: event.currentTarget.value })}
          onKeyDown={onKeyDown}
        />
      </label>
      <Show when={environment.projects.rows().length > 1}>
        <Filter
          name="project"
          label="Project"
          any="All projects"
          icon={Folder}
          options={environment.projects.rows().map(({ id, name }) => ({ id, label: name }))}
        />
      </Show>
      <Filter
        name="priority"
        label="Priority"
        any="Any priority"
        icon={SignalHigh}
        options={PRIORITY_OPTIONS}
      />
      <Show when={tags().length > 0}>
        <Filter
          name="tag"
          label="Tag"
          any="Any tag"
          icon={Tag}
          options={tags().map((tag) => ({ id: tag, label: tag }))}
        />
      </Show>
      <Filter name="show" label="Show" any="All tasks" icon={ListFilter} options={KINDS} />
      <Show when={Object.values(columns()).every((keys) => keys.length === 0)}>
        <p role="status" class="order-last truncate px-2 text-muted-foreground max-md:sr-only">
          No task matches.
        </p>
      </Show>
      <Show when={Object.keys(filters).some((name) => name in NO_FILTERS)}>
        <Button
          variant="ghost-muted"
          class="px-2"
          onClick={() => {
            setFilters(NO_FILTERS);
            props.onLeave();
          }}
        >
          Clear
        </Button>
      </Show>
    </search>
  );
}

interface FilterProps {
  name: keyof Filters;
  label: string;
  any: string;
  icon: Icon;
  options: PickerOption<string>[];
}

function Filter(props: FilterProps): JSX.Element {
  const { filters, setFilters } = useBoard();
  return (
    <div class="flex rounded-md" classList={{ "bg-accent *:text-foreground": Boolean(filters[props.name]) }}>
      <Picker
        compact
        label={`${props.label} filter`}
        icon={props.icon}
        options={[{ id: "", label: props.any }, ...props.options]}
        value={filters[props.name] ?? ""}
        onChange={(value) => setFilters({ [props.name]: value })}
      />
    </div>
  );
}
