import { A, useParams } from "@solidjs/router";
import Compass from "lucide-solid/icons/compass";
import { createResource, For, type JSX, onMount, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { environments, hasSeveral } from "../../client/environments.ts";
import { useRoute } from "../../client/route.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { EmptyState, Loading } from "../../ui/states.tsx";
import { EnvironmentPicker } from "../../workbench/environment-picker.tsx";
import { OwnerOnly } from "../../workbench/owner-only.tsx";
import { PageFrame } from "../../workbench/page-frame.tsx";
import { availableSections, type Section } from "./sections.ts";

export default function SettingsPage(): JSX.Element {
  const environment = useEnvironment();
  const params = useParams<{ section: string }>();
  const shown = (): Section | undefined => availableSections().find(({ id }) => id === params.section);
  return (
    <PageFrame kind="settings" label="Settings" nav={SettingsNav}>
      <div data-t3-region="settings" class="flex min-w-0 flex-1 flex-col overflow-y-auto">
        <Show when={hasSeveral() && shown()?.perEnvironment}>
          <div class="sticky top-0 z-10 flex flex-none items-center gap-1 border-b bg-background px-4 py-1.5 text-muted-foreground">
            Environment
            <EnvironmentPicker path={`/settings/${params.section}`} />
          </div>
        </Show>
        <Show
          when={shown()}
          fallback={
            <EmptyState
              icon={Compass}
              title="There is no such section"
              description="Choose one from the list."
            />
          }
        >
          {(section) => (
            <InEnvironment environment={section().perEnvironment ? environment : environments()[0]}>
              <Show when={!section().forGuests} fallback={<SectionBody section={section()} />}>
                <OwnerOnly what={section().label}>
                  <SectionBody section={section()} />
                </OwnerOnly>
              </Show>
            </InEnvironment>
          )}
        </Show>
      </div>
    </PageFrame>
  );
}

function SectionBody(props: { section: Section }): JSX.Element {
  const [code] = createResource(
    () => props.section,
    (section) => section.load(),
  );
  return (
    <Show when={!code.loading} fallback={<Loading label="Loading…" />}>
      <Dynamic component={code()?.default} />
    </Show>
  );
}

function SettingsNav(): JSX.Element {
  let nav: HTMLElement | undefined;
  // On a phone the list scrolls sideways, and the open section may be past its edge.
  onMount(() =>
    requestAnimationFrame(() =>
      nav?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }),
    ),
  );
  // The router marks no link as current once the address has a query, such as the environment's.
  const open = useRoute("/settings/:section");
  return (
    <nav
      ref={nav}
      aria-label="Settings"
      data-t3-region="settings-nav"
      class="flex in-data-[t3-region=sidebar]:w-auto! in-data-[t3-region=sidebar]:flex-1 flex-none in-data-[t3-region=sidebar]:flex-col gap-0.5 overflow-auto in-data-[t3-region=sidebar]:border-0! p-2 max-md:border-b md:w-48 md:flex-col md:border-r"
    >
      <For each={availableSections()}>
        {({ id, label, icon }) => (
          <A
            href={`/settings/${id}`}
            class="button justify-start gap-2 px-2"
            aria-current={open()?.params.section === id ? "page" : undefined}
            activeClass="bg-accent text-accent-foreground"
            data-variant="ghost-muted"
          >
            <Dynamic component={icon} />
            {label}
          </A>
        )}
      </For>
    </nav>
  );
}
