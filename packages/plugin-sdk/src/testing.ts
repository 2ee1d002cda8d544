export { createMountContext, type MountOptions, type TestMount } from "./testing/mount-context.ts";
export type { Answers } from "./testing/operations.ts";
export * from "./testing/provider-context.ts";
export * from "./testing/server.ts";
export type { ServerOptions } from "./testing/server-options.ts";
