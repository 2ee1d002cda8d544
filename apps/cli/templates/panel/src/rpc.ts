/** Both halves are checked against this. */
export interface Rpc {
  methods: {
    count: { input: { threadId: string }; output: number };
    add: { input: { threadId: string }; output: number };
  };
  channels: {
    counted: { threadId: string; count: number };
  };
}
