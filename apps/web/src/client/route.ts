import { useMatch } from "@solidjs/router";
import { BASE_PATH } from "./base-path.ts";

/** Matches the page's address to a path in the app. The router's own `useMatch` does not allow for the base path. */
export const useRoute = (path: string): ReturnType<typeof useMatch> => useMatch(() => BASE_PATH + path);
