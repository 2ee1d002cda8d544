import { THEME_VARIABLES, type ThemeRole } from "@trestle/protocol/theme-roles";
import { blend, clampChroma, formatHex, type Oklch, oklch, parse, wcagContrast } from "culori";

const BODY_CONTRAST = 7;
const SECONDARY_CONTRAST = 4.5;
/** The strongest tint of a status that its text stands on. */
const TINT_ALPHA = "29";
const ACTION_TURN_DEGREES = 50;
const STATUS_HUES = { error: 25, warning: 75, success: 150, info: 255 };

/** Only these characters, so that a value can be written into a style sheet as it is. */
export function isColor(text: string): boolean {
  const color = text.trim().toLowerCase();
  if (text.length > 64 || !/^(#[\da-f]+|[a-z]+(\([\w%,./ +-]*\))?)$/.test(color)) return false;
  // The parser takes hexadecimal digits with no "#", which CSS does not.
  return !/^[a-f]+$/.test(color) && parse(color) !== undefined;
}

const toHex = (color: Oklch): string => formatHex(clampChroma(color, "oklch"));
const make = (l: number, c: number, h: number): string =>
  toHex({ mode: "oklch", l: Math.min(1, Math.max(0, l)), c, h });
const read = (color: string): Required<Pick<Oklch, "l" | "c" | "h">> => {
  const { l = 0, c = 0, h = 0 } = oklch(color.trim().toLowerCase()) ?? {};
  return { l, c, h };
};
const takesLightText = (surface: string): boolean =>
  wcagContrast(surface, "white") > wcagContrast(surface, "black");

/** The colour nearest to the one wanted that reaches the contrast on every surface, or the best there is. */
function readable(wanted: string, surfaces: [string, ...string[]], contrast: number): string {
  const { l, c, h } = read(wanted);
  const lighter = takesLightText(surfaces[0]);
  for (let lightness = l; lightness >= 0 && lightness <= 1; lightness += lighter ? 0.01 : -0.01) {
    const color = make(lightness, c, h);
    if (surfaces.every((surface) => wcagContrast(color, surface) >= contrast)) return color;
  }
  return lighter ? "#ffffff" : "#000000";
}

const textOn = (fill: string): string =>
  wcagContrast(fill, "white") >= SECONDARY_CONTRAST ? "#ffffff" : "#000000";

/**
 * The text colours that a theme with only some roles needs in order to be read. In many palettes a status's
 * "foreground" is for text on its fill, and here it stands on the page, so those are mended too.
 */
export function readableText(given: Partial<Record<ThemeRole, string>>): Partial<Record<ThemeRole, string>> {
  const isComplete = [...THEME_VARIABLES.keys()].every((role) => role in given);
  if (!given.canvas || isComplete) return {};
  const canvas = formatHex(given.canvas.toLowerCase()) ?? "";
  const onCanvas = (color: string): string => formatHex(blend([canvas, color.toLowerCase()]));
  const generated = generatePalette(canvas, given.accent ?? canvas);
  const text: Partial<Record<ThemeRole, string>> = {};
  const mend = (role: ThemeRole, ...others: (string | undefined)[]): void => {
    const surfaces: [string, ...string[]] = [
      canvas,
      ...others.flatMap((each) => (each ? onCanvas(each) : [])),
    ];
    const wanted = given[role] ?? generated[role];
    const isRead = surfaces.every((surface) => wcagContrast(onCanvas(wanted), surface) >= SECONDARY_CONTRAST);
    text[role] = isRead ? wanted : readable(generated[role], surfaces, SECONDARY_CONTRAST);
  };
  for (const status of ["error", "warning", "success", "info"] as const) {
    const tint = `${formatHex((given[status] ?? generated[status]).toLowerCase())}${TINT_ALPHA}`;
    const role = status === "error" || status === "warning" ? (`${status}Surface` as const) : undefined;
    const surface = role && given[role];
    // No text could be read both on such a surface and on the page.
    const clashes = surface && takesLightText(onCanvas(surface)) !== takesLightText(canvas);
    if (clashes) text[role] = onCanvas(tint);
    mend(`${status}Foreground`, given.surface, given.sidebar, tint, clashes ? undefined : surface);
  }
  if (!given.textMuted && !given.mutedForeground)
    mend("mutedForeground", given.surface, given.sidebar, given.muted);
  if (given.accent && !given.accentForeground) text.accentForeground = textOn(onCanvas(given.accent));
  return text;
}

/** Every role from two colours. Surfaces step in lightness from the canvas, in the accent's hue. */
export function generatePalette(canvasSeed: string, accentSeed: string): Record<ThemeRole, string> {
  const base = read(canvasSeed);
  const tint = read(accentSeed);
  const canvas = formatHex({ mode: "oklch", ...base });
  const accent = formatHex({ mode: "oklch", ...tint });
  const dark = takesLightText(canvas);
  const extreme = dark ? "white" : "black";
  // Steps towards the text would cost a mid-tone canvas the contrast that it barely has, so there they go away.
  const roomy = wcagContrast(canvas, extreme) > 11;
  const chroma = Math.min(tint.c, Math.max(base.c, 0.008), 0.04);
  // Near black, equal steps in lightness cannot be told apart.
  const floor = dark ? Math.max(base.l, 0.16) : base.l;
  const step = (amount: number): string => make(floor + (dark === roomy ? amount : -amount), chroma, tint.h);

  // A change of hue or chroma alters luminance too, so a surface may have to give way to the text.
  const underText = (surface: string): string =>
    readable(surface, [extreme], Math.min(BODY_CONTRAST, wcagContrast(canvas, extreme)));

  const [faint, soft, strong] = [underText(step(0.022)), underText(step(0.045)), underText(step(0.07))];
  const surfaces: [string, ...string[]] = [canvas, faint, soft, strong];
  const raised = dark ? faint : canvas;
  const text = readable(make(dark ? 0.92 : 0.24, chroma, tint.h), surfaces, BODY_CONTRAST);
  const muted = readable(make(dark ? 0.7 : 0.52, chroma * 1.5, tint.h), surfaces, SECONDARY_CONTRAST);
  const border = step(0.085);
  const action = make(tint.l, tint.c, tint.h + ACTION_TURN_DEGREES);
  const wash = (hue: number): string => underText(make(floor + (dark ? 0.06 : -0.04), 0.04, hue));
  const fill = (hue: number): string => make(dark ? 0.66 : 0.58, 0.17, hue);
  const statusText = (hue: number): string =>
    readable(make(dark ? 0.78 : 0.48, 0.14, hue), [...surfaces, wash(hue)], SECONDARY_CONTRAST);

  return {
    canvas,
    chrome: faint,
    text,
    textMuted: muted,
    surface: raised,
    surfaceRaised: dark ? soft : canvas,
    surfaceOverlay: dark ? soft : canvas,
    border,
    input: step(0.14),
    focus: readable(accent, [canvas], 3),
    accent,
    accentForeground: textOn(accent),
    accentSurface: strong,
    accentSurfaceForeground: text,
    secondary: soft,
    secondaryForeground: text,
    secondaryLabel: muted,
    muted: faint,
    mutedForeground: muted,
    placeholder: muted,
    iconMuted: muted,
    error: make(0.56, 0.19, STATUS_HUES.error),
    errorForeground: statusText(STATUS_HUES.error),
    errorSurface: wash(STATUS_HUES.error),
    warning: fill(STATUS_HUES.warning),
    warningForeground: statusText(STATUS_HUES.warning),
    warningSurface: wash(STATUS_HUES.warning),
    success: fill(STATUS_HUES.success),
    successForeground: statusText(STATUS_HUES.success),
    info: fill(STATUS_HUES.info),
    infoForeground: statusText(STATUS_HUES.info),
    update: accent,
    updateForeground: readable(accent, [...surfaces, wash(tint.h)], SECONDARY_CONTRAST),
    updateSurface: wash(tint.h),
    messageSurface: soft,
    messageForeground: text,
    messageAction: action,
    messageActionForeground: textOn(action),
    messageActionHover: make(
      tint.l + (textOn(action) === "#ffffff" ? -0.04 : 0.04),
      tint.c,
      tint.h + ACTION_TURN_DEGREES,
    ),
    codeBackground: faint,
    codeForeground: text,
    searchMatchBackground: wash(STATUS_HUES.warning),
    searchMatchForeground: text,
    searchMatchActiveBackground: fill(STATUS_HUES.warning),
    searchMatchActiveForeground: textOn(fill(STATUS_HUES.warning)),
    toolbar: canvas,
    toolbarForeground: text,
    toolbarBorder: border,
    toolbarControl: raised,
    toolbarControlForeground: text,
    toolbarControlHover: strong,
    sidebar: faint,
    sidebarForeground: text,
    sidebarMutedForeground: muted,
    sidebarControlSurface: faint,
    sidebarRowHover: soft,
    sidebarRowActive: strong,
    sidebarRowSelected: strong,
    sidebarBorder: border,
    terminalBackground: canvas,
    terminalForeground: text,
    terminalCursor: readable(accent, [canvas], 3),
    terminalSelection: step(0.16),
    terminalScrollbar: step(0.14),
    terminalScrollbarHover: step(0.22),
  };
}
