import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Deadlines } from "@trestle/protocol/deadlines";
import { ProviderEntry } from "@trestle/protocol/provider";
import { describe, expect, test } from "vitest";
import { TaskSettings } from "../../apps/bridge/src/platform/task-settings.ts";
import { addCommands } from "../../apps/cli/src/commands/all.ts";
import { addServeCommand } from "../../apps/cli/src/commands/serve.ts";
import { CLI, ROOT } from "../support/bridge.ts";

const DOCS = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...DOCS];

const CODE_BLOCK = /^ *(`{3,}).*\n[\s\S]*?^ *\1$/gm;
const CODE_SPAN = /(`+)(.+?)\1/g;

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const prose = (page) => read(page).replace(CODE_BLOCK, "");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.at(-1));

describe("links", () => {
  /** The page's relative links and images, each with its path from the root. */
  function linksOf(page) {
    const text = prose(page).replace(CODE_SPAN, "");
    return [/\]\(([^)\s]+)/g, /^\[[^\]]+\]: +(\S+)/gm, /<(?:a|img) [^>]*(?:href|src)="([^"]+)"/g]
      .flatMap((pattern) => captures(text, pattern))
      .filter((target) => !/^[a-z]+:/.test(target))
      .map((target) => {
        const [file, anchor] = target.split("#");
        return { page, target, anchor, path: file ? join(dirname(page), file) : page };
      });
  }

  /** As GitHub makes them: a repeated heading gets a number. */
  function anchorsOf(page) {
    const slugs = captures(prose(page), /^#+ (.*)/gm).map((heading) =>
      heading
        .replace(/\]\(.*?\)/g, "")
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
    return slugs.map((slug, index) => {
      const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
      return earlier > 0 ? `${slug}-${earlier}` : slug;
    });
  }

  test("every link, anchor and image leads somewhere", () => {
    const broken = PAGES.flatMap(linksOf).filter(
      ({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)),
    );
    expect(broken.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
  });

  test("the README lists every page", () => {
    const listed = ["README.md", ...linksOf("README.md").map(({ path }) => path)];
    expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
  });
});

describe("docs/cli.md", () => {
  const flagsIn = (text) => captures(text, /(?<![\w-])--[a-z][a-z-]*/g);

  function commandsBelow(parent, words = []) {
    return parent.commands.flatMap((command) => {
      const path = [...words, command.name()];
      if (command.commands.length > 0) return commandsBelow(command, path);
      return { name: path.join(" "), flags: command.options.map((option) => option.long ?? option.short) };
    });
  }

  const { Command } = createRequire(join(ROOT, "apps/cli/package.json"))("commander");
  const program = new Command();
  addServeCommand(program);
  addCommands(program);
  const commands = commandsBelow(program);

  /** A row of a table headed "Command" documents the commands that its first cell spells out. */
  const rows = captures(prose("docs/cli.md"), /^\| Command \|.*\n.*\n((?:\|.*\n)+)/gm)
    .flatMap((table) => table.trim().split("\n"))
    .map((text) => ({ text, usages: captures(text.split(/(?<!\\)\|/)[1], CODE_SPAN) }));
  const isUsageOf = (usage, { name }) => `${usage} `.startsWith(`${name} `);

  test("has a row for every command, which names each of its flags", () => {
    const missing = commands.flatMap((command) => {
      const own = rows.filter(({ usages }) => usages.some((usage) => isUsageOf(usage, command)));
      if (own.length === 0) return command.name;
      const documented = own.flatMap(({ text }) => flagsIn(text));
      return command.flags
        .filter((flag) => !documented.includes(flag))
        .map((flag) => `${command.name} ${flag}`);
    });
    expect(missing).toEqual([]);
  });

  test("spells out no command or flag that does not exist", () => {
    const exists = (usage) =>
      commands.some(
        (command) =>
          isUsageOf(usage, command) && flagsIn(usage).every((flag) => command.flags.includes(flag)),
      );
    expect(rows.flatMap(({ usages }) => usages).filter((usage) => !exists(usage))).toEqual([]);
  });

  test("explains the global flags before the first command", () => {
    const help = execFileSync(process.execPath, [CLI, "--help"], { encoding: "utf8" });
    const flags = captures(help, /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
    expect(flags).toContain("--home");
    const documented = flagsIn(prose("docs/cli.md").split("| Command |")[0]);
    expect(flags.filter((flag) => !documented.includes(flag))).toEqual([]);
  });
});

describe("config.json", () => {
  /** The keys in a JSON Schema, at any depth. */
  const keysOf = ({ properties = {}, anyOf = [] }) => [
    ...Object.entries(properties).flatMap(([key, value]) => [key, ...keysOf(value)]),
    ...anyOf.flatMap(keysOf),
  ];
  const nested = (schema) => keysOf(schema.toJSONSchema({ io: "input" }));
  // The file keeps its schema to itself, so the outer keys come from its text.
  const [outer] = captures(
    read("apps/bridge/src/platform/config.ts"),
    /const Settings = z\.object\(\{$(.*?)^\}\)/gms,
  );

  test.each([
    ["the outer keys", captures(outer, /^ {2}(\w+):/gm), "Settings"],
    ["a provider's fields", nested(ProviderEntry), "Agents"],
    ["the task settings", nested(TaskSettings), "Tasks"],
    ["the deadlines", nested(Deadlines), "Deadlines"],
  ])("docs/configuration.md has %s in their table", (_, keys, heading) => {
    expect(keys).not.toEqual([]);
    const section = prose("docs/configuration.md")
      .split(/^## /m)
      .find((text) => text.startsWith(`${heading}\n`));
    const firstCells = captures(section ?? "", /^\|(.*?)\|/gm).join(" ");
    const documented = captures(firstCells, CODE_SPAN).flatMap((path) => path.split("."));
    expect(keys.filter((key) => !documented.includes(key))).toEqual([]);
  });
});
