export * from "./testing/mount-context.ts";
export type { Answers } from "./testing/operations.ts";
export * from "./testing/server.ts";
