/** The WebSocket close code for a token that is unknown, revoked or expired. Retrying cannot help. */
export const SIGNED_OUT_CLOSE_CODE = 4401;

/** The address of an environment's API socket, from its URL. */
export function socketUrl(environmentUrl: string): string {
  return `${environmentUrl.replace(/^http/, "ws").replace(/\/$/, "")}/trpc`;
}
