/** Each check's name, and what it asks of a plugin. */
export const RULES = {
  manifest: "The manifest is valid, and the files that it names are in the package.",
  "scenario file": 'Each line is a JSON object with "method", and may have "params" and "timeout_ms".',
  scenario: "Each call is answered with a result, within its deadline.",
  cancellation: "A call that is cancelled ends with error -32800 within 3 s.",
  members: "What a backend registers is valid, and its manifest lists the capability.",
  hooks: "A hook answers in time, with nothing or with a result of its kind.",

  handshake: "The sidecar answers plugin.handshake within 5 s, with the identity in its manifest.",
  events: "The sidecar answers the events that it subscribes to.",
  reconcile: "A plugin with providers answers provider.sessions.reconcile.",
  start: "provider.session.start succeeds within 30 s.",
  turn: "A provider meets a prompt with the status busy, at least one event, and then the status idle.",
  handoff: "provider.session.handoff returns a runnable argv, and does so again when it is repeated.",
  handback: "provider.session.handback succeeds, and does so again when it is repeated.",
  stop: "provider.session.stop succeeds, and does so again when it is repeated.",
  "interrupt after stop": "provider.session.interrupt answers error -32010 for a session that has stopped.",
  "resume unknown": "provider.session.resume accepts a session that the plugin has never seen.",
  "stop unknown": "provider.session.stop succeeds for a session that the plugin has never seen.",
  notifications: "A notification is about a known session, with a documented status or an increasing seq.",
  shutdown: "The sidecar acknowledges plugin.shutdown, and exits with code 0 within 3 s.",

  "settings schema": '"settingsSchema" is JSON Schema 2020-12 for an object.',
  "web half": "The web half is one ES module with a default export, which imports no other file or package.",
  activation: "The server half exports activate, which finishes within 30 s and leaves no error unhandled.",
  tools: "Tools are within the limits on their number, names, descriptions and schemas.",
  deactivation: "Every cleanup succeeds, and together they take at most 5 s.",
} as const;

export type Rule = keyof typeof RULES;
