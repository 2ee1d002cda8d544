export class PluginApiError extends Error {
  override readonly name = "PluginApiError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}
