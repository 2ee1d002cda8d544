// biome-ignore format: a family of roles to a line
const ROLES = [
  "canvas", "chrome", "text", "textMuted", "border", "input", "focus", "placeholder", "iconMuted",
  "surface", "surfaceRaised", "surfaceOverlay",
  "accent", "accentForeground", "accentSurface", "accentSurfaceForeground",
  "secondary", "secondaryForeground", "secondaryLabel", "muted", "mutedForeground",
  "error", "errorForeground", "errorSurface", "warning", "warningForeground", "warningSurface",
  "update", "updateForeground", "updateSurface",
  "messageSurface", "messageForeground", "messageAction", "messageActionForeground", "messageActionHover",
  "codeBackground", "codeForeground",
  "searchMatchBackground", "searchMatchForeground", "searchMatchActiveBackground", "searchMatchActiveForeground",
  "toolbar", "toolbarForeground", "toolbarBorder", "toolbarControl", "toolbarControlForeground", "toolbarControlHover",
  "sidebar", "sidebarForeground", "sidebarMutedForeground", "sidebarControlSurface", "sidebarBorder",
  "sidebarRowHover", "sidebarRowActive", "sidebarRowSelected",
  "terminalBackground", "terminalForeground", "terminalCursor", "terminalSelection",
  "terminalScrollbar", "terminalScrollbarHover",
] as const;

const STATUS_ROLES = ["success", "successForeground", "info", "infoForeground"] as const;

export type ThemeRole = (typeof ROLES)[number] | (typeof STATUS_ROLES)[number];

const kebab = (role: string): string => role.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

/** The CSS variable that each role of a theme file sets. The app's tokens derive from these. */
export const THEME_VARIABLES: ReadonlyMap<string, string> = new Map([
  ...ROLES.map((role) => [role, `--app-theme-${kebab(role)}`] as const),
  ["terminalSelection", "--app-theme-terminal-selection-background"],
  ...STATUS_ROLES.map((role) => [role, `--${kebab(role)}`] as const),
]);
