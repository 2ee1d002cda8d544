export interface Rpc {
  channels: { failed: { threadId: string } };
}
