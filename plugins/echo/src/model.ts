export type State = "idle" | "busy" | "handed-off";

/** The payload of an event. A reply comes in pieces. */
export type Entry = { kind: "prompt" | "reply" | "note"; text: string } | { kind: "state"; state: State };

export interface Event {
  seq: number;
  payload: Entry;
}

/** What the method `transcript` gives for `{ session_id, after }`. */
export interface Page {
  events: Event[];
  more: boolean;
}
