import type { FrameLook } from "@trestle/protocol/frames";
import type { FontFile } from "@trestle/protocol/planeai-frame";
import baseline from "./baseline.css?inline";

/** Each `--planeai-*` colour, and the app's token that it follows. */
const COLORS = {
  canvas: "--sidebar",
  main: "--background",
  surface: "--card",
  "surface-raised": "--secondary",
  text: "--foreground",
  "text-muted": "--muted-foreground",
  "text-subtle": "--placeholder",
  border: "--border",
  "border-strong": "--input",
  accent: "--primary",
  "on-accent": "--primary-foreground",
  success: "--success-foreground",
  warning: "--warning-foreground",
  danger: "--destructive-foreground",
  info: "--info-foreground",
};

const sheet = document.head.appendChild(document.createElement("style"));

/** Only `--planeai-*` is set: the app's own names, such as `--border`, are ones that plugins use for theirs. */
export function setLook({ dark, style }: FrameLook): void {
  const colors = Object.entries(COLORS).map(([name, token]) => `--planeai-${name}: ${style[token]};`);
  const subtle = `--planeai-accent-subtle: color-mix(in srgb, ${style["--primary"]} 14%, transparent);`;
  const scheme = `color-scheme: ${dark ? "dark" : "light"};`;
  sheet.textContent = `${baseline} @layer baseline { :root { ${scheme} ${colors.join(" ")} ${subtle} } }`;
}

export async function registerFonts(fonts: FontFile[]): Promise<void> {
  for (const { family, bytes, weight } of fonts)
    document.fonts.add(await new FontFace(family, bytes, { weight }).load());
}

/** Tells the app the content's height, now and whenever it changes. */
export function reportHeight(): void {
  const root = document.documentElement;
  let reported: number | undefined;
  const report = (): void => {
    const height = Math.ceil(root.getBoundingClientRect().height);
    if (height !== reported) parent.postMessage({ type: "content-height", height }, "*");
    reported = height;
  };
  new ResizeObserver(report).observe(root);
  // A browser does not render a frame that has no height yet, and so tells it of no resize.
  new MutationObserver(() => innerHeight === 0 && report()).observe(root, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  report();
}
