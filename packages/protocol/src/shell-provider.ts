// Apart from `provider.ts`, which would bring zod into the app's first load.

/** The provider that is always there. It runs a prompt as a command, so it is never chosen by default. */
export const SHELL_PROVIDER = "shell";
