import type { Terminal } from "@xterm/xterm";

/** xterm.js scrolls for a wheel and not for a finger. This makes a swipe do what the wheel would. */
export function scrollOnSwipe(xterm: Terminal, frame: HTMLElement): void {
  let lastY = 0;
  frame.addEventListener("pointerdown", (event) => {
    lastY = event.clientY;
  });
  frame.addEventListener("pointermove", ({ pointerType, isPrimary, clientX, clientY }) => {
    const { element, rows, buffer, modes } = xterm;
    if (pointerType !== "touch" || !isPrimary || !element) return;
    const rowHeight = element.offsetHeight / rows;
    const lines = Math.trunc((lastY - clientY) / rowHeight);
    if (lines === 0) return;
    lastY -= lines * rowHeight;
    // A terminal that is taller than this window shows the rest of its screen first.
    const { scrollTop } = frame;
    frame.scrollTop += lines * rowHeight;
    if (frame.scrollTop !== scrollTop) return;
    if (buffer.active.type === "normal" && modes.mouseTrackingMode === "none")
      return xterm.scrollLines(lines);
    // The program does the scrolling, and xterm.js knows how to tell it.
    const notch = { deltaY: Math.sign(lines), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY };
    for (let sent = 0; sent < Math.abs(lines); sent++) element.dispatchEvent(new WheelEvent("wheel", notch));
  });
}
