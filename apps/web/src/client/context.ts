import { createContext, useContext } from "solid-js";
import type { Environment } from "./environment.ts";

export const EnvironmentContext = createContext<Environment>();

/** The environment that this part of the page is about. */
export function useEnvironment(): Environment {
  const environment = useContext(EnvironmentContext);
  if (!environment) throw new Error("No environment is in scope.");
  return environment;
}
