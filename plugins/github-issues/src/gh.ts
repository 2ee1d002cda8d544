import { execFile } from "node:child_process";
import { promisify } from "node:util";

const FIELDS = "number,title,body,state,labels,url";
const MOST_ISSUES = 200;
const DEADLINE_MS = 25_000;

export interface Issue {
  number: number;
  title: string;
  body: string;
  state: "OPEN" | "CLOSED";
  labels: { name: string }[];
  url: string;
}

/** The user's own `gh`, in one project's folder. */
export class Gh {
  constructor(
    private readonly cwd: string,
    private readonly token: unknown,
  ) {}

  async openIssues(): Promise<Issue[]> {
    return JSON.parse(await this.run("list", "--state=open", `--limit=${MOST_ISSUES}`, `--json=${FIELDS}`));
  }

  async issue(url: string): Promise<Issue> {
    return JSON.parse(await this.run("view", `--json=${FIELDS}`, "--", url));
  }

  async close(url: string): Promise<void> {
    await this.run("close", "--", url);
  }

  private async run(...args: string[]): Promise<string> {
    const own = { GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_TELEMETRY: "0", NO_COLOR: "1" };
    const env = { ...process.env, ...own, ...(typeof this.token === "string" && { GH_TOKEN: this.token }) };
    try {
      return (
        await promisify(execFile)("gh", ["issue", ...args], {
          cwd: this.cwd,
          env,
          timeout: DEADLINE_MS,
          maxBuffer: 2 ** 26,
        })
      ).stdout;
    } catch (error) {
      const { code, stderr, message } = error as Error & { code?: string; stderr?: string };
      if (code === "ENOENT")
        throw new Error(
          "gh was not found. Install it, or grant its folder under Sandbox on this plugin's row.",
        );
      const said = stderr?.trim().slice(0, 500) || message;
      if (/git remotes/.test(said)) throw new Error("This project has no remote on GitHub.");
      throw new Error(
        /auth login|HTTP 401/.test(said)
          ? `${said}\nIf gh is signed in, give this plugin its token under Settings.`
          : said,
      );
    }
  }
}
