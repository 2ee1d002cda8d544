import { oklch, wcagContrast } from "culori";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generatePalette } from "./palette.ts";

const color = fc.integer({ min: 0, max: 0xffffff }).map((rgb) => `#${rgb.toString(16).padStart(6, "0")}`);

const BODY_TEXT = {
  text: ["canvas", "chrome", "surface", "surfaceRaised", "surfaceOverlay"],
  accentSurfaceForeground: ["accentSurface"],
  secondaryForeground: ["secondary"],
  messageForeground: ["messageSurface"],
  codeForeground: ["codeBackground"],
  toolbarForeground: ["toolbar"],
  toolbarControlForeground: ["toolbarControl", "toolbarControlHover"],
  sidebarForeground: ["sidebar", "sidebarRowHover", "sidebarRowSelected"],
  terminalForeground: ["terminalBackground"],
};
const OTHER_TEXT = {
  mutedForeground: ["canvas", "muted", "surfaceOverlay", "accentSurface"],
  sidebarMutedForeground: ["sidebar", "sidebarRowSelected"],
  accentForeground: ["accent"],
  messageActionForeground: ["messageAction", "messageActionHover"],
  errorForeground: ["canvas", "errorSurface"],
  warningForeground: ["canvas", "warningSurface"],
  successForeground: ["canvas"],
  infoForeground: ["canvas"],
  updateForeground: ["canvas", "updateSurface"],
  searchMatchForeground: ["searchMatchBackground"],
  searchMatchActiveForeground: ["searchMatchActiveBackground"],
};

const shortfalls = (palette, pairs, least) =>
  Object.entries(pairs).flatMap(([text, surfaces]) =>
    surfaces
      .filter((surface) => wcagContrast(palette[text], palette[surface]) < least)
      .map((surface) => `${text} on ${surface}: ${wcagContrast(palette[text], palette[surface])}`),
  );

test("any two seeds give readable text", () => {
  const property = fc.property(color, color, (canvas, accent) => {
    const palette = generatePalette(canvas, accent);
    // No text at all reaches 7:1 on a mid-tone.
    const possible = Math.max(wcagContrast(canvas, "white"), wcagContrast(canvas, "black"));
    expect(palette.canvas).toBe(canvas);
    expect(shortfalls(palette, BODY_TEXT, Math.min(7, possible))).toEqual([]);
    expect(shortfalls(palette, OTHER_TEXT, 4.5)).toEqual([]);
  });
  const examples = ["#000000", "#ffffff", "#767676"].map((grey) => [grey, grey]);
  fc.assert(property, { seed: 1, numRuns: 300, examples });
});

test("surfaces take the accent's hue, and the action colour is that hue turned by 50 degrees", () => {
  const { accentSurface, messageAction } = generatePalette("oklch(0.2 0.04 20)", "oklch(0.7 0.1 250)");
  expect(oklch(accentSurface).h).toBeCloseTo(250, -1);
  expect(oklch(messageAction).h).toBeCloseTo(300, -1);
});
