import { type Accessor, createSignal, onCleanup } from "solid-js";

// Without `dragenter`, a file let go just as it crosses into another element is refused.
const DRAG_EVENTS = ["dragenter", "dragover", "dragleave", "drop"] as const;

interface FileDrop {
  isOver: Accessor<boolean>;
  acceptOn(area: HTMLElement): void;
}

/** Takes files that are dragged in from outside the browser. */
export function createFileDrop(onDrop: (transfer: DataTransfer) => unknown): FileDrop {
  const [isOver, setIsOver] = createSignal(false);
  const acceptOn = (area: HTMLElement): void => {
    const onDrag = (event: DragEvent): void => {
      const { dataTransfer, relatedTarget, type } = event;
      if (!dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const staysInside = relatedTarget instanceof Node && area.contains(relatedTarget);
      setIsOver(type === "dragleave" ? staysInside : type !== "drop");
      if (type === "drop") onDrop(dataTransfer);
    };
    for (const type of DRAG_EVENTS) {
      area.addEventListener(type, onDrag);
      onCleanup(() => area.removeEventListener(type, onDrag));
    }
  };
  return { isOver, acceptOn };
}
