import Maximize from "lucide-solid/icons/maximize-2";
import Minimize from "lucide-solid/icons/minimize-2";
import type { JSX } from "solid-js";
import { IconButton } from "../ui/button.tsx";
import { changeLayout, layout } from "./layout.ts";

const WIDTHS = { narrow: 320, wide: 960 };

/** For panels that show code, which needs more room than the others. */
export function WidenButton(): JSX.Element {
  const wide = (): boolean => layout.panelWidth > (WIDTHS.narrow + WIDTHS.wide) / 2;
  return (
    <IconButton
      icon={wide() ? Minimize : Maximize}
      label={wide() ? "Narrow the panel" : "Widen the panel"}
      class="max-md:hidden"
      onClick={() => changeLayout({ panelWidth: wide() ? WIDTHS.narrow : WIDTHS.wide })}
    />
  );
}
