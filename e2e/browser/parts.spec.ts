import { join } from "node:path";
import { ROOT } from "../support/bridge.ts";
import { button, items } from "../support/page.ts";
import { composer, expect, openThread, pair, pick, region, test } from "../support/playwright.ts";
import { pluginRow } from "../support/plugins.ts";
import {
  frameElement,
  frameOf,
  inFrame,
  openPanel,
  openSettings,
  PIXEL,
  runWebHalf,
} from "../support/web-halves.ts";

const part = (page, name = "composer.controls") => page.locator(`[data-part="${name}"]`);
const piecesIn = (scope) =>
  scope.locator("[data-piece]").evaluateAll((all) => all.map(({ dataset }) => dataset.piece).join(" "));
const redraw = (component, name = "composer.controls") => `api.ui.replace("${name}", ${component});`;

test("the composer's pieces are live, and keep their focus when the tree changes", async ({
  page,
  bridge,
}) => {
  await runWebHalf(
    bridge,
    "demo",
    redraw(`({ attach, controls, model, effort, access, actions, original }) => {
    const [layout, setLayout] = useState("apart");
    globalThis.setLayout = setLayout;
    if (layout === "original") return original;
    if (layout === "grouped") return <section><p>{controls}</p>{actions}</section>;
    return layout === "apart" ? <div>{actions}{access}{effort}{model}{attach}</div> : <nav><b>{access}</b><i>{actions}</i></nav>;
  }`),
  );
  const thread = await openThread(page, bridge, "say Hello");
  const setLayout = (layout) => inFrame(page, "demo", (name) => globalThis.setLayout(name), layout);
  await expect.poll(() => piecesIn(part(page))).toBe("actions access effort model attach");
  await pick(page, "Access", "Full access");
  await expect
    .poll(async () => (await bridge.api.threads.get.query({ threadId: thread.id })).mode)
    .toBe("full-access");

  const plan = await button(page, "Plan").elementHandle();
  await plan.focus();
  await setLayout("moved");
  await expect.poll(() => piecesIn(part(page))).toBe("access actions");
  expect(await plan.evaluate((element) => element === document.activeElement)).toBe(true);

  for (const [layout, pieces] of [
    ["grouped", "controls actions"],
    ["original", "original"],
  ]) {
    await setLayout(layout);
    await expect.poll(() => piecesIn(part(page))).toBe(pieces);
    await expect(page.getByRole("button", { name: "Model:" })).toBeVisible();
    await composer(page).fill(`say ${layout}`);
    await button(part(page), "Send").click();
    await expect(items(page, "agent").last()).toHaveText(layout);
    await bridge.settled(thread);
  }
});

test("a part's own fields keep the caret and an input method's text, and its other controls work", async ({
  page,
  bridge,
}) => {
  await runWebHalf(
    bridge,
    "demo",
    redraw(`() => {
    const [form, setForm] = useState({ text: "", box: false, on: false, size: "s", sent: "" });
    const set = (change) => setForm((old) => ({ ...old, ...change }));
    const submit = (event) => { event.preventDefault(); set({ text: "", sent: [form.text, form.box, form.on, form.size].join() }); };
    return <form onSubmit={submit} style={{ display: "flex" }}>
      <ui.Input aria-label="Text" value={form.text} onChange={({ target }) => set({ text: target.value.toUpperCase().replace(/[0-9]/g, "") })} />
      <label><input type="checkbox" checked={form.box} onChange={({ target }) => set({ box: target.checked })} /> Box</label>
      <ui.Label><ui.Switch checked={form.on} onCheckedChange={(on) => set({ on })} /> On</ui.Label>
      <select aria-label="Size" value={form.size} onChange={({ target }) => set({ size: target.value })}><option>s</option><option>l</option></select>
      <output>{form.sent}</output>
    </form>;
  }`),
  );
  await openThread(page, bridge);
  const text = part(page).getByRole("textbox");
  await text.pressSequentially("ad");
  await expect(text).toHaveValue("AD");
  await text.press("ArrowLeft");
  await page.keyboard.type("bc");
  await expect(text).toHaveValue("ABCD");
  await expect(text).toHaveJSProperty("selectionStart", 3);
  await text.press("End");
  await page.keyboard.type("7");
  await expect(text).toHaveValue("ABCD");

  const session = await page.context().newCDPSession(page);
  await session.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
  await expect(frameOf(page, "demo").locator("input").first()).toHaveValue("ABCDNI");
  await expect(text).toHaveValue("ABCDni");
  await session.send("Input.insertText", { text: "你" });
  await expect(text).toHaveValue("ABCD你");

  await part(page).getByText("Box").click();
  await expect(part(page).getByRole("checkbox", { name: "Box" })).toBeChecked();
  await part(page).getByRole("switch", { name: "On" }).click();
  await part(page).getByRole("combobox").selectOption("l");
  await text.press("Enter");
  await expect(part(page).getByRole("status")).toHaveText("ABCD你,true,true,l");
  await expect(text).toHaveValue("");
});

test("a portal menu and assets work in a part while the plugin's panel is showing", async ({
  page,
  bridge,
}) => {
  const body = `
    const urls = [await api.assetUrl("dot.png"), await api.assetUrl("mark.svg")];
    const choice = Atom.make("none");
    panel(() => <p>Chose {hooks.useAtomValue(choice)}</p>);
    ${redraw(`() => {
      const [at, setAt] = useState(null);
      const choose = hooks.useAtomSet(choice);
      const menu = useRef();
      useEffect(() => {
        const close = (event) => (event.key ? event.key === "Escape" : !menu.current?.contains(event.target)) && setAt(null);
        for (const type of ["mousedown", "keydown"]) document.addEventListener(type, close);
      }, []);
      const open = ({ currentTarget }) => {
        const { left, top } = currentTarget.getBoundingClientRect();
        setAt({ left, right: innerWidth - left - 100, bottom: innerHeight - top });
      };
      return <>
        <ui.Button onClick={open}>More <svg viewBox="0 0 2 2"><circle r="1" strokeWidth="2" /></svg></ui.Button>
        {urls.map((url) => <img key={url} alt="" src={url} />)}
        {at && createPortal(<div ref={menu} role="menu" style={{ position: "fixed", ...at }}>
          <button role="menuitem" autoFocus onClick={() => { choose("red"); setAt(null); }}>Red</button>
        </div>, document.body)}
      </>;
    }`)}`;
  const files = {
    "assets/dot.png": PIXEL,
    "assets/mark.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
  };
  const { frame } = await openPanel(page, bridge, body, { files });
  for (const index of [0, 1])
    await expect(part(page).locator("img").nth(index)).toHaveJSProperty("naturalWidth", 1);
  await expect(part(page).locator("svg circle")).toHaveAttribute("stroke-width", "2");

  const menu = page.getByRole("menu");
  for (const close of [
    () => page.keyboard.press("Escape"),
    () => composer(page).click(),
    () => menu.getByText("Red").click(),
  ]) {
    await button(page, "More").click();
    await expect(menu.getByRole("menuitem")).toBeFocused();
    const [above, below] = [await menu.boundingBox(), await button(page, "More").boundingBox()];
    expect([above.x, above.y + above.height, above.width].map(Math.round)).toEqual(
      [below.x, below.y, 100].map(Math.round),
    );
    await close();
    await expect(menu).toHaveCount(0);
  }
  await expect(frame.getByText("Chose red")).toBeVisible();
});

test("the sidebar knows of a page only while the frame's page piece shows", async ({ page, bridge }) => {
  const body = `
    ${redraw(
      `({ kind, label, close, nav, ...pieces }) => {
      const [shown, setShown] = useState("original");
      return <div style={{ display: "flex", flexDirection: "column" }}>
        <p>{["content", "page", "nav"].map((name) => <button key={name} onClick={() => setShown(name)}>Show {name}</button>)}
        <button onClick={close}>Leave {kind} {label}</button></p>
        {shown === "nav" ? nav : pieces[shown]}
      </div>;
    }`,
      "app.pageFrame",
    )}
    ${redraw(
      `({ header, threads, footer, back, update, nav, page, original }) =>
      <><output>{String(page)} {nav ? "nav" : "no nav"}</output>{page ? <>{header}{nav}{threads}{update}{footer}{back}</> : original}</>`,
      "app.sidebar",
    )}`;
  await runWebHalf(bridge, "demo", body);
  const thread = await openThread(page, bridge);
  const sidebar = region(page, "sidebar");
  const main = region(page, "main");
  const state = sidebar.locator("output");
  await expect(state).toHaveText("null no nav");
  await openSettings(page, "Appearance");
  for (const [name, body] of [
    ["content", 1],
    ["nav", 0],
  ]) {
    await button(page, `Show ${name}`).click();
    await expect.poll(() => piecesIn(main)).toBe(name);
    await expect(region(main, "settings-nav")).toBeVisible();
    await expect(region(main, "settings")).toHaveCount(body);
    await expect(state).toHaveText("null no nav");
  }
  await button(page, "Show page").click();
  await expect(state).toHaveText("settings nav");
  await expect(region(main, "settings-nav")).toHaveCount(0);
  expect(await piecesIn(sidebar)).toBe("header nav threads update footer back");
  await sidebar.getByRole("link", { name: "Projects" }).click();
  await expect(main.getByRole("heading", { name: "Projects" })).toBeVisible();
  await button(page, "Leave settings Settings").click();
  await expect(page).toHaveURL(new RegExp(thread.id));
  await expect(state).toHaveText("null no nav");

  await sidebar.getByRole("link", { name: "Usage" }).click();
  await button(page, "Show page").click();
  await expect(state).toHaveText("usage no nav");
  await expect(main).toContainText("No turns in this period");
  await button(page, "Leave usage Usage").click();
  await expect(page).toHaveURL(new RegExp(thread.id));
});

test("a settings panel can be used inside a dialog that another plugin draws", async ({ page, bridge }) => {
  const style = '{ position: "fixed", inset: 40, zIndex: 100, display: "flex", background: "white" }';
  const dialog = `({ content }) => createPortal(<div data-testid="dialog" style={${style}}>{content}</div>, document.body)`;
  await runWebHalf(bridge, "modal", `api.ui.replace("app.pageFrame", ${dialog});`);
  await runWebHalf(bridge, "demo", "api.settings.registerPanel(() => <ui.Switch />);");
  await pair(page, bridge, "/settings/plugins");
  await expect(page.getByTestId("dialog")).toBeVisible();
  await pluginRow(page, "demo").getByRole("button", { name: "Settings" }).click();
  const toggle = frameOf(page, "demo").getByRole("switch");
  await expect(frameElement(page, "demo")).not.toHaveAttribute("inert");
  await toggle.click();
  await expect(toggle).toBeChecked();
});

test("the lowest id draws a part, and the rows name the loser and an unknown part", async ({
  page,
  bridge,
}) => {
  const draws = (text) => redraw(`({ original }) => <>{original}<p>${text}</p></>`, "app.sidebar");
  await runWebHalf(bridge, "beta", `${draws("By beta")} ${redraw("() => null", "app.statusBar")}`);
  await pair(page, bridge, "/settings/plugins");
  await expect(region(page, "sidebar")).toContainText("By beta");
  await expect(pluginRow(page, "beta")).toContainText('"app.statusBar", which is not a part');
  await runWebHalf(bridge, "alpha", draws("By alpha"));
  await expect(region(page, "sidebar")).toContainText("By alpha");
  await expect(region(page, "sidebar")).not.toContainText("By beta");
  await expect(pluginRow(page, "beta")).toContainText("alpha draws app.sidebar instead");
  await bridge.api.plugins.disable.mutate({ id: "alpha" });
  await expect(region(page, "sidebar")).toContainText("By beta");
});

for (const [fault, code, note] of [
  ["throws", 'throw new Error("bent")', "Its composer.controls failed, so Trestle drew its own: bent"],
  [
    "is too large",
    "return Array.from({ length: 6000 }, (_, key) => <i key={key} />)",
    "A part can have 5000 nodes",
  ],
  ["leaves its frame", 'location.href = "about:blank"', "Its frame went to another page"],
]) {
  test(`a part that ${fault} gives way to the app's own, with the draft intact`, async ({ page, bridge }) => {
    await runWebHalf(
      bridge,
      "demo",
      redraw(`() => {
      const [broken, setBroken] = useState(false);
      if (broken) { ${code}; }
      return <button onClick={() => setBroken(true)}>Break</button>;
    }`),
    );
    await openThread(page, bridge);
    await composer(page).fill("Half a thought");
    await button(page, "Break").click();
    await expect(button(page, "Send")).toBeEnabled();
    await expect(composer(page)).toHaveValue("Half a thought");
    await openSettings(page, "Plugins");
    await expect(pluginRow(page, "demo")).toContainText(note);
  });
}

test("nothing that a part draws can run a script in the app", async ({ page, bridge }) => {
  const markup = `
    <img src="x" onerror="top.ran = 1"><script>top.ran = 1</script><iframe srcdoc="x"></iframe><object data="x"></object>
    <a href=" java&#9;script:top.ran = 1" onclick="top.ran = 1">Link</a><base href="/x/"><meta http-equiv="x"><link rel="x">
    <form action="javascript:top.ran = 1" name="body"><input name="remove" id="append" type="file"><button formaction="javascript:1" popovertarget="x">Go</button></form>
    <svg><a href="javascript:1"><text>T</text></a><use href="data:image/svg+xml,x" /><set attributeName="href" /><foreignObject><p>F</p></foreignObject></svg>`;
  await runWebHalf(
    bridge,
    "demo",
    redraw(`() => <div dangerouslySetInnerHTML={{ __html: ${JSON.stringify(markup)} }} />`),
  );
  await openThread(page, bridge);
  await expect(part(page)).toContainText("Link");
  const drawn = await part(page)
    .locator("*")
    .evaluateAll((all) =>
      all.map((element) => [element.localName, ...element.getAttributeNames()].join(" ")),
    );
  expect(drawn).toEqual(["div", "img", "a target rel", "form", "input autocomplete", "button", "svg", "use"]);
});

test("Focus layout shows Settings in the thread's place, with its sections in the sidebar", async ({
  page,
  bridge,
}) => {
  await bridge.json("plugin", "install", join(ROOT, "plugins/focus-layout/dist"));
  const thread = await openThread(page, bridge);
  await openSettings(page, "Plugins");
  await page.getByRole("switch", { name: "Run Focus layout" }).click();
  await expect(region(region(page, "sidebar"), "settings-nav")).toBeVisible();
  await expect(page.getByRole("switch", { name: "Run Focus layout" })).toBeFocused();
  await button(page, "Hide sidebar").click();
  await expect(region(region(page, "main"), "settings-nav")).toBeVisible();
  await button(page, "Show sidebar").click();
  await button(page, "Back").click();
  await expect(page).toHaveURL(new RegExp(thread.id));
  await expect.poll(() => piecesIn(part(page))).toBe("access model effort attach actions");
});
