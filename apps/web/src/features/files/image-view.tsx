import { createSignal, type JSX } from "solid-js";

export function ImageView(props: { url: string; label: string }): JSX.Element {
  const [size, setSize] = createSignal("");
  return (
    <figure class="flex min-w-0 flex-col items-center gap-1.5">
      <img
        src={props.url}
        alt={props.label}
        class="max-h-96 max-w-full border bg-[repeating-conic-gradient(var(--accent)_0_25%,var(--background)_0_50%)] bg-size-[16px_16px]"
        onLoad={({ currentTarget: image }) => setSize(` · ${image.naturalWidth} × ${image.naturalHeight}`)}
        onError={() => setSize(" · not a valid image")}
      />
      <figcaption class="wrap-anywhere text-muted-foreground text-xs">
        {props.label}
        {size()}
      </figcaption>
    </figure>
  );
}
