import { createHash } from "node:crypto";
import { addEnvironment } from "../support/environments.ts";
import { button } from "../support/page.ts";
import { expect, pair, pick, region } from "../support/playwright.ts";
import { runPlugin } from "../support/plugins.ts";
import { taskBoard } from "../support/tasks.ts";
import { openSettings } from "../support/web-halves.ts";

/** Polls fast at first, since nearly every check of the walk passes within a frame or two. */
export const eventually = (read) => expect.poll(read, { intervals: [10, 20, 50, 100, 250] });

/** One page on two environments, with the walk's own account of what they should show. */
export class World {
  step = 0;
  /** Each is `{ name, id, bridge, plugins }`, where `plugins` are the ids of those that the walk has turned on. */
  environments = [];
  /** Each is `{ id, title, environment, state, hasTerminal }`. Its state is idle, working or asking. */
  threads = [];
  tasks = [];
  /** `{ name, path, environment, thread }` for the page on screen, and for the one before this step. */
  place;
  before;
  /** The thread that is on screen beside that of the place. */
  beside;
  /** The name of the open dialog, and of the form that has been unfolded on this page. */
  dialog;
  form;
  /** The text that was last typed, by the name of its page, dialog or form. */
  typed = new Map();
  #draws = 0;

  constructor(page, seed) {
    this.page = page;
    this.seed = seed;
  }

  get main() {
    return this.environments[0];
  }

  /** With Focus layout on, these pages put their own list in the place of the threads. */
  get showsThreadList() {
    return !(this.main.plugins.has("focus-layout") && /^\/(settings|usage)/.test(this.place.path));
  }

  pick(choices) {
    const hash = createHash("sha256")
      .update(`${this.seed} ${this.#draws++}`)
      .digest();
    return choices[hash.readUInt32BE() % choices.length];
  }

  async furnish(bridges) {
    for (const [name, bridge] of Object.entries(bridges)) {
      const environment = {
        name,
        bridge,
        id: (await bridge.api.environment.status.query()).environmentId,
        plugins: new Set(),
      };
      this.environments.push(environment);
      const board = await taskBoard(bridge, name.toLowerCase());
      this.tasks.push({ ...(await board.add(`Task of ${name}`)), environment });
      for (const title of [`${name} one`, `${name} two`]) {
        const { id } = await bridge.newThread(board.project, undefined, { title });
        this.threads.push({ id, title, environment, state: "idle", hasTerminal: false });
      }
      const settingsSchema = { type: "object", properties: { city: { type: "string" } } };
      await runPlugin(bridge, "form", { settingsSchema, server: "// It only has settings." });
    }
  }

  /** The only time that the page loads. */
  async enter() {
    const { page } = this;
    const [main, added] = this.environments;
    await pair(page, main.bridge, "/settings/environments");
    await addEnvironment(page, added.bridge);
    await openSettings(page, "Plugins");
    await pick(page, "Environment", added.name);
    await page.getByRole("switch", { name: `Load plugin UI from ${added.name}` }).click();
    await button(page, "New thread").click();
    await this.arrive(/^\/$/);
  }

  /** Waits for the page at an address that matches, and takes it as the place. */
  async arrive(pattern) {
    const { page } = this;
    const isNamed = ({ pathname, searchParams }) =>
      pathname.startsWith("/threads/") || searchParams.has("env");
    const address = async () => new URL(await page.evaluate(() => location.href));
    await eventually(async () => address().then((url) => isNamed(url) && url.pathname)).toEqual(
      expect.stringMatching(pattern),
    );
    const { pathname: path, searchParams } = await address();
    const thread = this.threads.find(({ id }) => path === `/threads/${id}`);
    const environment =
      thread?.environment ?? this.environments.find(({ id }) => id === searchParams.get("env"));
    // The home page has one composer for all environments.
    const name = thread?.title ?? (path === "/" ? "home" : `${path} of ${environment.name}`);
    if (name !== this.place?.name) this.form = undefined;
    this.place = { name, path, environment, thread };
    const shown = thread
      ? page.locator("h1", { hasText: thread.title })
      : path === "/"
        ? region(page, "home")
        : page.locator("h1", { hasText: path.split(/[/-]/)[1] });
    await expect(shown).toBeVisible();
    return name;
  }

  /** Presses one of the app's keys. A frame, a terminal or a field that has the focus might keep it. */
  async press(key) {
    if (!this.dialog) await this.page.evaluate(() => document.activeElement?.blur());
    await this.page.keyboard.press(key);
  }

  /** Types straight on, as someone does who knows the way. */
  async runFromPalette(title) {
    await this.press("ControlOrMeta+k");
    await this.page.keyboard.insertText(title);
    await expect(region(this.page, "command-palette").getByRole("option", { selected: true })).toContainText(
      title,
    );
    await this.page.keyboard.press("Enter");
  }
}
