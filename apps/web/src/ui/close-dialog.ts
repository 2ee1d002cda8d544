import { createContext } from "solid-js";

/** Whoever shows a dialog provides the way to close it. */
export const CloseDialog = createContext<() => void>(() => {});
