import { createMemo, type JSX } from "solid-js";
import { encode } from "uqr";

/** Dark on light in every theme, as scanners expect. */
export function QrCode(props: { text: string }): JSX.Element {
  const code = createMemo(() => encode(props.text, { border: 4, ecc: "M" }));
  const squares = (): string =>
    code()
      .data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")))
      .join("");
  return (
    <svg
      role="img"
      aria-label="QR code of the link"
      viewBox={`0 0 ${code().size} ${code().size}`}
      shape-rendering="crispEdges"
      class="size-52 flex-none self-center rounded-lg border bg-[#fff]"
    >
      <path d={squares()} fill="#000" />
    </svg>
  );
}
