import type { ServeOptions } from "@trestle/protocol/environment";
import type { HomePaths } from "@trestle/system/home";
import type { Shutdown } from "../platform/shutdown.ts";
import { createEagerServices, type EagerServices } from "./eager-services.ts";
import { createLazyServices, type LazyServices } from "./lazy-services.ts";

/** The routers build the rest when they are first called. */
export type Services = EagerServices & LazyServices;

export function createServices(paths: HomePaths, options: ServeOptions, shutdown: Shutdown): Services {
  const eager = createEagerServices(paths, options, shutdown, () => lazy.comparisons());
  const lazy: LazyServices = createLazyServices(eager, shutdown);
  return { ...eager, ...lazy };
}
