import { expect } from "../../support/playwright.ts";
import { typeInto } from "./typing.ts";

/** A command for the thread on screen, and the field of the dialog that it opens. */
const THREAD_DIALOGS = new Map([
  ["Rename thread", "Name"],
  ["Commit changes", "Commit message"],
  ["Destroy thread", undefined],
]);

const fieldOf = ({ dialog }) =>
  dialog?.startsWith("New task") ? "Title" : THREAD_DIALOGS.get(dialog?.split(" of ")[0]);

export const dialogActions = [
  {
    name: "open a dialog",
    weight: 3,
    when: ({ place }) => place.thread !== undefined,
    async run(world) {
      const command = world.pick([...THREAD_DIALOGS.keys()]);
      await world.runFromPalette(command);
      await expect(world.page.getByRole("dialog", { name: command.split(" ")[0] })).toBeVisible();
      world.dialog = `${command} of ${world.place.name}`;
      return command;
    },
  },
  {
    name: "begin a new task",
    weight: 1,
    async run(world) {
      await world.runFromPalette("New task");
      await expect(world.page.getByRole("dialog", { name: "New task" })).toBeVisible();
      world.dialog = `New task of ${world.place.environment.name}`;
      world.form = undefined;
      await world.arrive(/^\/tasks$/);
    },
  },
  {
    name: "type in the dialog",
    weight: 12,
    overDialog: true,
    when: (world) => fieldOf(world) !== undefined,
    run: (world) =>
      typeInto(
        world,
        world.page.getByRole("dialog").getByLabel(fieldOf(world), { exact: true }),
        world.dialog,
      ),
  },
  {
    name: "leave the dialog",
    weight: 16,
    overDialog: true,
    when: ({ dialog }) => dialog !== undefined,
    async run(world) {
      const { page } = world;
      await world.pick([() => page.keyboard.press("Escape"), () => page.mouse.click(2, 798)])();
      await expect(page.getByRole("dialog")).toBeHidden();
      world.dialog = undefined;
    },
  },
];
