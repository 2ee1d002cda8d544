import { useIsRouting, useSearchParams } from "@solidjs/router";
import { type Accessor, createEffect, createMemo } from "solid-js";
import type { Environment } from "./environment.ts";
import { environmentOfProject, environmentOfThread, environments, hasSeveral } from "./environments.ts";
import { useRoute } from "./route.ts";

/** A path in the app, as a page of this environment. A thread's path needs none of this. */
export function pathIn({ id }: Environment, path: string): string {
  return hasSeveral() ? `${path}${path.includes("?") ? "&" : "?"}env=${id}` : path;
}

/**
 * The environment that the page is about: the one that has the thread or project in its address, or that `?env=`
 * names. A link that names none stays in the environment that it was followed from.
 */
export function createPageEnvironment(main: Environment): Accessor<Environment> {
  const thread = useRoute("/threads/:id");
  const [search, setSearch] = useSearchParams<{ env: string; project: string }>();
  const isRouting = useIsRouting();
  const withId = (id: string | undefined): Environment | undefined =>
    environments().find((environment) => environment.id === id);
  const current = createMemo<Environment>(
    (last) =>
      environmentOfThread(thread()?.params.id ?? "") ??
      environmentOfProject(search.project ?? "") ??
      withId(search.env ?? last.id) ??
      main,
    main,
  );
  // So that Back, a reload and a bookmark return to the same one.
  createEffect(() => {
    if (hasSeveral() && !thread() && !isRouting() && search.env !== current().id)
      setSearch({ env: current().id }, { replace: true });
  });
  return current;
}
