import { homedir } from "node:os";
import { join } from "node:path";

export const SERVICE_MARK = 'Written by "trestle service install"';
const LABEL = "dev.trestle.bridge";

type CommandLine = [program: string, ...args: string[]];

/** How one system keeps a user's program running. */
export interface ServiceManager {
  path: string;
  textFor(argv: string[]): string;
  /** Before a running bridge makes way, so that a manager that does not answer changes nothing. */
  register: CommandLine[];
  start: CommandLine[];
  remove: CommandLine[];
  /** Makes it forget an earlier file. It fails if there was none. */
  unload?: CommandLine;
  /** Has it outlast the login. It may be refused. */
  outlast?: CommandLine;
}

/** systemd expands % and $ even in quotes. */
const unitWord = (word: string): string => JSON.stringify(word).replace(/[%$]/g, "$&$&");

const systemctl = (...args: string[]): CommandLine => ["systemctl", "--user", ...args];

export const systemd = (): ServiceManager => ({
  path: join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user/trestle.service"),
  textFor: (argv) => `# ${SERVICE_MARK}.
[Unit]
Description=Trestle

[Service]
ExecStart=${argv.map(unitWord).join(" ")}
Restart=on-failure
RestartSec=1
# Only the bridge is stopped, so terminals and turns go on through a restart.
KillMode=process

[Install]
WantedBy=default.target
`,
  register: [systemctl("daemon-reload"), systemctl("enable", "trestle")],
  start: [systemctl("restart", "trestle")],
  remove: [systemctl("disable", "--now", "trestle")],
  outlast: ["loginctl", "--no-ask-password", "enable-linger"],
});

const plistWord = (word: string): string =>
  `    <string>${word.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;

export function launchd(): ServiceManager {
  const path = join(homedir(), "Library", "LaunchAgents", `${LABEL}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  return {
    path,
    textFor: (argv) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${SERVICE_MARK}. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>${LABEL}</string>
  <key>ProgramArguments</key>
  <array>
${argv.map(plistWord).join("\n")}
  </array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`,
    register: [["launchctl", "enable", `${domain}/${LABEL}`]],
    start: [["launchctl", "bootstrap", domain, path]],
    remove: [["launchctl", "bootout", `${domain}/${LABEL}`]],
    unload: ["launchctl", "bootout", `${domain}/${LABEL}`],
  };
}
