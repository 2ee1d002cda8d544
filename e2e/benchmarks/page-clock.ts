/** Gives a page `until(condition)`, which resolves with the page's clock at the end of the frame that shows it. */
export function addUntil() {
  globalThis.until = (holds) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!holds()) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      });
      observer.observe(document, { childList: true, subtree: true, characterData: true });
    });
  globalThis.unpaired = until(() => document.querySelector("h1")?.textContent === "Pair this browser").then(
    () => null,
  );
}

/** Loads an address in a browser with an empty cache. `script` starts with the page, and its result is returned. */
export async function coldLoad(browser, storageState, url, script, input) {
  const context = await browser.newContext({ storageState });
  await context.addInitScript(`(${addUntil})(); globalThis.result = (${script})(${JSON.stringify(input)});`);
  const page = await context.newPage();
  await page.goto(url, { waitUntil: "commit" });
  const result = await page.evaluate(() => Promise.race([globalThis.result, globalThis.unpaired]));
  await context.close();
  // Playwright does not wait for the storage that it restores to commit, so a token is sometimes missing.
  return result ?? coldLoad(browser, storageState, url, script, input);
}

export async function sendInTrestle(text) {
  const field = () => document.querySelector("textarea[aria-label=Message]");
  await until(field);
  const bytes = performance
    .getEntriesByType("resource")
    .filter(({ name }) => /\.(js|css)$/.test(name))
    .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
  field().value = text;
  field().dispatchEvent(new InputEvent("input", { bubbles: true }));
  field().dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true }));
  // The bridge marks a thread as working in the transaction that stores the message.
  const ms = await until(() => document.querySelector("[aria-label=Stop]"));
  return { ms, bytes };
}

export async function typeInTtyd() {
  const rows = () => document.querySelector(".xterm-rows")?.textContent ?? "";
  await until(() => /[$#]/.test(rows()));
  globalThis.term.paste("usable");
  return until(() => rows().includes("usable"));
}

/** The time from a click on a thread to the end of the frame whose timeline has the text. */
export const clickUntilShown = (page, title, text) =>
  page
    .getByRole("link", { name: title })
    .first()
    .evaluate(async (link, wanted) => {
      const start = performance.now();
      const shown = until(() =>
        document.querySelector("[data-t3-region=timeline]")?.textContent.includes(wanted),
      );
      link.click();
      return (await shown) - start;
    }, text);

/** The browser keeps the end of recent threads, which would hide the time that reading them takes. */
export async function forgetTranscripts(page) {
  await page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const store = (await result(indexedDB.open("trestle")))
      .transaction("values", "readwrite")
      .objectStore("values");
    for (const key of await result(store.getAllKeys()))
      if (key[1] === "transcripts") await result(store.delete(key));
  });
  await page.reload();
  await page.getByText("Connected").waitFor();
  await page.waitForTimeout(300);
}
