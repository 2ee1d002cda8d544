import { expect, test } from "../support/playwright.ts";
import { inFrame, openPanel, showTab } from "../support/web-halves.ts";

const WITH_REGISTRY = `
  Object.assign(globalThis, { Atom });
  panel(() => { globalThis.registry = useContext(hooks.RegistryContext); return null; });`;

test("atoms derive, write through, and are dropped when nothing observes them", async ({ page, bridge }) => {
  await openPanel(page, bridge, WITH_REGISTRY);
  const results = await inFrame(page, "demo", () => {
    const { Atom, registry } = globalThis;
    const log = [];
    const base = Atom.withLabel(Atom.make(1), "base");
    const doubled = Atom.map(base, (value) => value * 2);
    const shifted = Atom.transform(base, (get, source) => get(source) + 100);
    const untracked = Atom.readable((get) => get.once(base));
    const text = Atom.writable(
      (get) => String(get(base)),
      (context, value) => context.set(base, context.get(base) + value.length),
    );
    const watched = Atom.make((get) => {
      const value = get(base);
      get.addFinalizer(() => log.push(`end ${value}`));
      return value;
    });
    const stops = [doubled, shifted, untracked, text].map((atom) => registry.mount(atom));
    stops.push(registry.subscribe(watched, (value) => log.push(`saw ${value}`), { immediate: true }));
    registry.set(doubled, 5);
    registry.set(shifted, 6);
    registry.set(text, "abc");
    const values = [base, doubled, shifted, untracked, text].map((atom) => registry.get(atom));
    registry.refresh(untracked);
    values.push(registry.get(untracked));

    const byName = Atom.family((name) => Atom.make(name));
    const kept = Atom.keepAlive(Atom.make(0));
    const lasting = Atom.setIdleTTL(Atom.make(0), 3_600_000);
    for (const atom of [kept, lasting]) registry.set(atom, 7);
    for (const stop of stops) stop();
    Object.assign(globalThis, { log, atoms: [base, kept, lasting] });
    return {
      values,
      family: new Set(["a", "a", "b"].map((name) => byName(name))).size,
      copy: Atom.keepAlive(base) !== base,
    };
  });
  expect(results).toEqual({ values: [9, 18, 109, 1, "9", 9], family: 2, copy: true });
  await expect
    .poll(() => inFrame(page, "demo", () => globalThis.log.join()))
    .toBe("saw 1,end 1,saw 5,end 5,saw 6,end 6,saw 9,end 9");
  // Reading an atom would keep it alive, so look only once the registry has let it go.
  await expect
    .poll(() => inFrame(page, "demo", () => globalThis.registry.getNodes().has(globalThis.atoms[0])))
    .toBe(false);
  expect(
    await inFrame(page, "demo", () => globalThis.atoms.map((atom) => globalThis.registry.get(atom))),
  ).toEqual([1, 7, 7]);
});

test("the hooks read, select, set, refresh, mount and subscribe", async ({ page, bridge }) => {
  const body = `
    globalThis.log = [];
    let loads = 0;
    const user = Atom.make({ age: 1 });
    const loaded = Atom.make((get) => { Promise.resolve().then(() => get.setSelf("load " + ++loads)); return "loading"; });
    const held = Atom.make((get) => { log.push("mounted"); get.addFinalizer(() => log.push("released")); });
    const age = ({ age }) => age;
    const record = ({ age }) => log.push("age " + age);
    panel(() => {
      const setUser = hooks.useAtomSet(user);
      hooks.useAtomMount(held);
      hooks.useAtomSubscribe(user, record, { immediate: true });
      return <>
        <button onClick={() => setUser(({ age }) => ({ age: age + 1 }))}>Age {hooks.useAtomValue(user, age)}</button>
        <button onClick={hooks.useAtomRefresh(loaded)}>{hooks.useAtomValue(loaded)}</button>
      </>;
    });
    panel(() => null, "other");`;
  const { frame } = await openPanel(page, bridge, body);
  await frame.getByRole("button", { name: "Age 1" }).click();
  await frame.getByRole("button", { name: "load 1" }).click();
  await expect(frame.getByRole("button")).toHaveText(["Age 2", "load 2"]);
  await showTab(page, "demo", "other");
  await expect
    .poll(() => inFrame(page, "demo", () => globalThis.log))
    .toEqual(["mounted", "age 1", "age 2", "released"]);
});

const BUTTON_VARIANTS =
  "default destructive destructive-outline ghost ghost-muted ghost-destructive link outline secondary warning-outline";
const BUTTON_SIZES = "default xs sm lg xl icon icon-xs icon-sm icon-lg icon-xl";
const BADGE_VARIANTS = "default destructive error info outline secondary success warning";

test("every variant and size looks different, and a button looks like the app's own", async ({
  page,
  bridge,
}) => {
  const body = `
    const each = (Component, prop, names, group) =>
      names.split(" ").map((name) => <Component key={name} {...{ [prop]: name }} data-group={group}>Label</Component>);
    panel(() => <div>
      {each(ui.Button, "variant", "${BUTTON_VARIANTS}", "button-variants")}
      {each(ui.Button, "size", "${BUTTON_SIZES}", "button-sizes")}
      {each(ui.Badge, "variant", "${BADGE_VARIANTS}", "badge-variants")}
      {each(ui.Badge, "size", "default sm lg", "badge-sizes")}
      {each(ui.EmptyMedia, "variant", "default icon", "media")}
      <ui.Empty><ui.EmptyHeader><ui.EmptyTitle>T</ui.EmptyTitle><ui.EmptyDescription>D</ui.EmptyDescription></ui.EmptyHeader><ui.EmptyContent /></ui.Empty>
    </div>);`;
  const { frame } = await openPanel(page, bridge, body);
  const looks = (elements) =>
    elements.map((element) => {
      const { color, backgroundColor, borderColor, boxShadow, height, padding, font, borderRadius } =
        getComputedStyle(element);
      return [color, backgroundColor, borderColor, boxShadow, height, padding, font, borderRadius].join();
    });
  const groups = {
    "button-variants": 10,
    "button-sizes": 10,
    "badge-variants": 8,
    "badge-sizes": 3,
    media: 2,
  };
  for (const [group, count] of Object.entries(groups))
    expect(new Set(await frame.locator(`[data-group="${group}"]`).evaluateAll(looks)).size, group).toBe(
      count,
    );
  await expect(frame.locator("div > div > div + p")).toHaveText("D");

  const theirs = await frame.locator('button[data-variant="outline"]').evaluateAll(looks);
  expect(theirs).toHaveLength(1);
  await page.getByRole("button", { name: "Add project" }).click();
  await expect.poll(() => page.getByRole("button", { name: "Cancel" }).evaluateAll(looks)).toEqual(theirs);
  await expect
    .poll(() =>
      inFrame(page, "demo", () =>
        [...document.fonts].filter((face) => face.status === "loaded").map((face) => face.family),
      ),
    )
    .toContain("IBM Plex Sans Variable");
});

test("switches, fields and labels work in a form", async ({ page, bridge }) => {
  const body = `panel(() => {
    const [on, setOn] = useState(false);
    const [sent, setSent] = useState("");
    const submit = (event) => { event.preventDefault(); setSent(new URLSearchParams(new FormData(event.target)).toString()); };
    return <form onSubmit={submit}>
      <ui.Label><ui.Switch name="held" checked={on} onCheckedChange={setOn} /> Held</ui.Label>
      <ui.Label htmlFor="free">Free</ui.Label><ui.Switch id="free" name="free" defaultChecked required />
      <ui.Switch aria-label="Fixed" name="fixed" defaultChecked readOnly />
      <ui.Switch aria-label="Off" name="off" disabled />
      <ui.Input aria-label="Name" name="name" /><ui.Textarea aria-label="About" name="about" />
      <ui.Button>Not this</ui.Button><ui.Button type="submit">Save</ui.Button><output>{sent}</output>
    </form>;
  });`;
  const { frame } = await openPanel(page, bridge, body);
  const toggle = (name) => frame.getByRole("switch", { name });
  await toggle("Held").click();
  await expect(toggle("Held")).toBeChecked();
  await frame.getByText("Free").click();
  await expect(toggle("Free")).not.toBeChecked();
  await toggle("Free").press("Space");
  await toggle("Fixed").click();
  await toggle("Off").click({ force: true });
  await frame.getByRole("textbox", { name: "About" }).fill("b");
  await frame.getByRole("textbox", { name: "Name" }).fill("a");
  await page.keyboard.press("Enter");
  await expect(frame.getByRole("status")).toHaveText("held=on&free=on&fixed=on&name=a&about=b");
});
