/** What a phone's keyboard lacks. */
export const TOUCH_KEYS = ["Esc", "Tab", "Ctrl+C", "←", "↓", "↑", "→"] as const;
export type TouchKey = (typeof TOUCH_KEYS)[number];
