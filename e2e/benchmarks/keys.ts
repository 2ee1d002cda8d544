import { screen } from "../support/terminal-page.ts";

/** The time from a key to the moment the rows match, by the page's clock. */
export async function timeKey(area, key, pattern) {
  await area.locator(".xterm-helper-textarea").focus();
  const watch = await screen(area).evaluateHandle((rows, source) => {
    let pressed = 0;
    addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), { capture: true });
    const drawn = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!new RegExp(source).test(rows.textContent.trim())) return;
        observer.disconnect();
        resolve(performance.now() - pressed);
      });
      observer.observe(rows, { childList: true, subtree: true });
    });
    return { drawn };
  }, pattern);
  await area.page().keyboard.press(key);
  return watch.evaluate(({ drawn }) => drawn);
}

export async function timeEchoes(area, letter) {
  const times = [];
  for (let count = 1; count <= 30; count++) times.push(await timeKey(area, letter, `${letter}{${count}}$`));
  await area.page().keyboard.press("Control+U");
  return times;
}
