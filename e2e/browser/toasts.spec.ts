import { approval, button } from "../support/page.ts";
import { composer, expect, openThread, region, test } from "../support/playwright.ts";
import { inFrame, runWebHalf, tab, toasts } from "../support/web-halves.ts";

/** Opens a thread that waits for approval. The result shows that many toasts, which stay for ten seconds. */
async function openWithToasts(page, bridge) {
  await runWebHalf(bridge, "toaster", "globalThis.toast = api.toast; panel(() => null);");
  await openThread(page, bridge, "run ls");
  await expect(approval(page)).toBeVisible();
  await expect.poll(() => inFrame(page, "toaster", () => "toast" in globalThis)).toBe(true);
  return (count) =>
    inFrame(
      page,
      "toaster",
      (total) => {
        for (let number = 1; number <= total; number++)
          globalThis.toast({ title: `Toast ${number}`, description: "One\nTwo", type: "error" });
      },
      count,
    );
}

/** Passes only with a toast on screen, so waiting for them to expire does not help. */
async function expectUncovered(controls) {
  await expect(controls.first()).toBeVisible();
  const covered = (all) =>
    all.flatMap((control) => {
      const stack = document.querySelector("[aria-label=Notifications]");
      if (stack.childElementCount === 0) return "no toast";
      const [a, b] = [control, stack].map((element) => element.getBoundingClientRect());
      const overlaps = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return overlaps ? (control.ariaLabel ?? control.textContent) : [];
    });
  await expect.poll(() => controls.evaluateAll(covered)).toEqual([]);
}

test("a toast keeps off the toolbar of each panel and page", async ({ page, bridge }) => {
  const showToasts = await openWithToasts(page, bridge);
  const panel = page.getByRole("tabpanel");
  for (const [name, control] of [
    ["Changes", "Split view"],
    ["Files", "Open a file"],
    ["Terminal", "New terminal"],
  ]) {
    await tab(page, name).click();
    await showToasts(1);
    await expectUncovered(button(panel, control));
  }
  await region(page, "sidebar").getByRole("link", { name: "Settings" }).click();
  await showToasts(1);
  await expectUncovered(button(page, "Add agent"));
  await region(page, "sidebar").getByRole("link", { name: "Tasks" }).click();
  await showToasts(1);
  await expectUncovered(page.getByRole("main").getByRole("button"));
});

test.describe("on a phone with its keyboard up", () => {
  test.use({ viewport: { width: 390, height: 480 }, hasTouch: true, isMobile: true });

  test("toasts keep off the composer and a request's buttons, and the newest shows", async ({
    page,
    bridge,
  }) => {
    const showToasts = await openWithToasts(page, bridge);
    await showToasts(4);
    const buttons = page.getByRole("main").locator("button:not([data-item=user] *):visible");
    await expectUncovered(buttons.or(composer(page)));
    await expect(toasts(page).getByRole("button", { name: "Dismiss" }).last()).toBeInViewport();
  });
});
