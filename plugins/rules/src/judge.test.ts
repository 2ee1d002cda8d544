import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { judge } from "./judge.ts";
import { parseRules } from "./rules.ts";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "rules-")));
mkdirSync(join(cwd, "src"));
symlinkSync("/etc", join(cwd, "src/out"));
symlinkSync("../.env", join(cwd, "src/dangling"));
afterAll(() => rmSync(cwd, { recursive: true }));

const RULES = parseRules(
  "\uFEFFallow command npm test\r\n\r\n# Reading\r\nallow command git *\nallow command cat *\nask command git push *\n" +
    "deny command rm -rf *\nallow path src/**\nallow path café.md\nask path src/keys/**\ndeny path .env",
);

const place = {
  kind: "approval" as const,
  cwd,
  requestId: "",
  threadId: "",
  projectId: "",
  title: "",
  input: null,
};
const ofCommand = (command: string, rules = RULES) =>
  judge(rules, { ...place, tool: "execute", command, paths: [] });
const ofEdit = (...paths: string[]) => judge(RULES, { ...place, tool: "edit", command: null, paths });

test.each([
  ["npm test", "allow"],
  ["npm  test 2>&1 | cat && git status; git log -1 >/dev/null", "allow"],
  ["git commit -m 'a; b $HOME'", "allow"],
  ["npm test --watch", "ask"],
  ["npm test && curl x", "ask"],
  ["npm test\ncurl x", "ask"],
  ["npm test & curl x", "ask"],
  ["git log $(curl x)", "ask"],
  ['git log "`curl x`"', "ask"],
  ["git log > file", "ask"],
  ["git log >/dev/null/../../file", "ask"],
  ["cat <(curl x)", "ask"],
  ["git log 'unclosed", "ask"],
  ["PATH=. npm test", "ask"],
  ["git status && git push origin", "ask"],
  ["git rebase --exec 'rm -rf x'", "ask"],
  ["", "ask"],
  ["npm test; sudo /bin/rm -rf x", "deny"],
  ["echo $(rm -rf x)", "deny"],
  ["cat deep/.env", "deny"],
  ["rm -rf $DIR", "deny"],
  ["git rm -rf junk", "ask"],
  ["git -C . push", "ask"],
  ["cat .env*", "ask"],
  ["cat --file=.env", "ask"],
  ["git log -- '*.ts'", "allow"],
  ["echo .env >> .gitignore", "ask"],
  ["git commit -m \"$(cat <<'EOF'\nIgnore .env\nrm -rf is gone\nEOF\n)\"", "ask"],
])("%j: %s", (command, verdict) => expect(ofCommand(command).verdict).toBe(verdict));

test.each([
  [["src/a.ts", join(cwd, "src/new/b.ts"), "cafe\u0301.md"], "allow"],
  [["src/a.ts", "README.md"], "ask"],
  [["src/.hidden"], "ask"],
  [["src/keys/a"], "ask"],
  [["src/out/passwd"], "ask"],
  [["src/out/../a"], "ask"],
  [["src/dangling"], "ask"],
  [["../src/a.ts"], "ask"],
  [[], "ask"],
  [["src/a.ts", "src/.ENV"], "deny"],
])("an edit of %j: %s", (paths, verdict) => expect(ofEdit(...paths).verdict).toBe(verdict));

test("what is offered allows exactly that again, and a wildcard is never offered", () => {
  const command = `npm test && echo "it's done" | wc -l`;
  const { missing = [] } = ofCommand(command) as { missing?: string[] };
  expect(missing).toHaveLength(2);
  const rules = [...RULES, ...parseRules(missing.join("\n"))];
  expect([ofCommand(command, rules).verdict, ofCommand("wc -l x", rules).verdict]).toEqual(["allow", "ask"]);
  for (const other of ["rm *", "git push"]) expect(ofCommand(other)).toEqual({ verdict: "ask", missing: [] });
});

test.each([
  ["secrets/", "cat secrets/k.txt"],
  ["./secrets", "cat secrets/deep/k.txt"],
  ["secrets/**", "cat secrets"],
  ["*.pem", "cat /elsewhere/.ssh/k.pem"],
  ["~/notes/**", `cat ${homedir()}/notes/a.md`],
  [`${homedir()}/notes`, "cat ~/notes/a.md"],
  [`${cwd}/src/*.ts`, "cat src/a.ts"],
])("deny path %s stops %s", (path, command) => {
  const rules = parseRules(`allow command cat *\ndeny path ${path}`);
  expect([command, "cat other"].map((each) => ofCommand(each, rules).verdict)).toEqual(["deny", "allow"]);
});

test("a rule allows a command only in the shell, and a folder by its place in the thread", () => {
  expect(judge(RULES, { ...place, tool: "other", command: "npm test", paths: [] }).verdict).toBe("ask");
  expect(ofCommand(`cd ${cwd}/src && npm test`)).toEqual({
    verdict: "ask",
    missing: ["allow command cd src"],
  });
});

test("a wrong line is named", () => {
  expect(() => parseRules("\npermit command ls")).toThrow("Line 2");
  expect(() => parseRules("allow command ls | wc")).toThrow("one plain command");
});
