import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { createTRPCClient, createWSClient, wsLink } from "@trpc/client";
import { WebSocket } from "ws";
import { findSshd } from "../../scripts/sshd.js";
import { TestBridge } from "./bridge.ts";
import { freePort } from "./wire.ts";

export const IS_ROOT = process.getuid() === 0;

// As root, sshd gets accounts and a /run of its own, so it never sees the machine's root user.
const WITH_OWN_ACCOUNTS = `mount --bind passwd /etc/passwd && mount -t tmpfs none /run && mkdir /run/sshd &&
  { [ -z "$DISK" ] || mount -t tmpfs -o size="$DISK" none user; } && exec "$@"`;

function makeKey(path, passphrase = "") {
  for (const file of [path, `${path}.pub`]) rmSync(file, { force: true });
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-C", "", "-f", path]);
  return readFileSync(`${path}.pub`, "utf8");
}

/** Another machine: a real sshd on loopback, whose user has an empty home. The network to it can be cut. */
export class TestMachine extends TestBridge {
  home = join(this.userHome, ".trestle");
  env = { ...this.env, TRESTLE_HOME: this.home };
  installation = join(this.userHome, ".local/share/trestle");
  connections = new Set();
  isCut = false;

  constructor(name = "box") {
    super();
    this.name = name;
  }

  /** Names it in `main`'s SSH config. `profile` is what its login shell reads, by default a PATH with Node. */
  async boot(
    main,
    { isKnown = true, passphrase, disk = "", profile, path = "/usr/bin:/bin", sshd = "" } = {},
  ) {
    const { folder } = this;
    const port = await freePort();
    this.writeFolder(".", { ".profile": profile ?? `PATH=${dirname(process.execPath)}:$PATH\n` });
    writeFileSync(join(folder, "authorized_keys"), makeKey(join(folder, "key"), passphrase));
    writeFileSync(
      join(folder, "passwd"),
      `tester:*:0:0::${this.userHome}:/bin/sh\nsshd:*:999:65534::/run/sshd:/bin/false\n`,
    );
    writeFileSync(
      join(folder, "sshd_config"),
      `ListenAddress 127.0.0.1:${port}
      HostKey ${folder}/host_key
      AuthorizedKeysFile ${folder}/authorized_keys
      PidFile none
      StrictModes no
      PasswordAuthentication no
      KbdInteractiveAuthentication no
      PermitUserRC no
      SetEnv HOME=${this.userHome} SHELL=/bin/sh PATH=${path} TMPDIR=${folder}
      ${sshd}`,
    );
    const hostKey = this.changeHostKey();
    const command = [findSshd(), "-D", "-e", "-f", join(folder, "sshd_config")];
    const [program, ...args] = IS_ROOT
      ? ["unshare", "--mount", "sh", "-c", WITH_OWN_ACCOUNTS, "sh", ...command]
      : command;
    this.sshd = spawn(program, args, { cwd: folder, env: { PATH: "/usr/bin:/bin", DISK: disk } });
    await new Promise((resolve, reject) => {
      let log = "";
      this.sshd.stderr.on("data", (chunk) => {
        log += chunk;
        if (log.includes("Server listening")) resolve();
      });
      this.sshd.once("close", () => reject(new Error(`sshd ended: ${log}`)));
    });
    this.network = createServer({ noDelay: true }, (client) => {
      if (this.isCut) return client.destroy();
      const server = connect({ port, host: "127.0.0.1", noDelay: true });
      for (const [from, to] of [
        [client, server],
        [server, client],
      ])
        from
          .on("error", () => {})
          .on("close", () => to.destroy())
          .pipe(to);
      this.connections.add(client);
    });
    await once(this.network.listen(0, "127.0.0.1"), "listening");
    writeFileSync(join(folder, "known_hosts"), isKnown ? `${this.name} ${hostKey}` : "");
    mkdirSync(join(main.userHome, ".ssh"), { recursive: true });
    appendFileSync(
      join(main.userHome, ".ssh/config"),
      `Host ${this.name}
        HostName 127.0.0.1
        Port ${this.network.address().port}
        User ${IS_ROOT ? "tester" : userInfo().username}
        HostKeyAlias ${this.name}
        IdentityFile ${folder}/key
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile ${folder}/known_hosts
        GlobalKnownHostsFile /dev/null\n`,
    );
    return this;
  }

  /** sshd reads it anew for each connection. */
  changeHostKey() {
    return makeKey(join(this.folder, "host_key"));
  }

  cut() {
    this.isCut = true;
    for (const connection of this.connections) connection.destroy();
  }

  mend() {
    this.isCut = false;
  }

  /** Adds it to `main`, with the test agent. `api` then goes through the tunnel. */
  async addTo(main) {
    const row = await main.json("env", "add", this.name, "--ssh", this.name);
    await this.adopt(main);
    return row;
  }

  async adopt(main) {
    this.writeConfig({});
    this.api = throughTunnel(main, this.name);
    await this.api.providers.refresh.mutate();
  }

  get runFile() {
    return JSON.parse(readFileSync(join(this.home, "bridge.json"), "utf8"));
  }

  /** Turns the installation there into another version, and starts that. */
  async pretend(version, change = (source) => source) {
    const release = realpathSync(join(this.installation, "current"));
    const { version: ours } = JSON.parse(readFileSync(join(release, "package.json"), "utf8"));
    const quoted = new RegExp(`["\`]${ours.replaceAll(".", "\\.")}["\`]`, "g");
    for (const folder of ["apps/bridge/dist", "apps/cli/dist"].map((each) => join(release, each)))
      for (const file of readdirSync(folder).map((name) => join(folder, name)))
        writeFileSync(file, change(readFileSync(file, "utf8").replaceAll(quoted, `"${version}"`)));
    await this.json("restart");
  }

  /** A PATH with the system's programs, but for these. */
  pathWithout(...names) {
    const bin = join(this.folder, "bin");
    mkdirSync(bin);
    for (const name of readdirSync("/usr/bin"))
      if (!names.includes(name)) symlinkSync(`/usr/bin/${name}`, join(bin, name));
    return bin;
  }

  async dispose() {
    this.cut();
    this.network?.close();
    this.sshd?.kill();
    await this.cli(["stop", "--all", "--yes"]);
    await super.dispose();
  }
}

/** A tRPC client for one of `main`'s SSH environments. It reconnects, as the app does. */
export function throughTunnel(main, name, token) {
  const ownToken = () => JSON.parse(readFileSync(join(main.home, "bridge.json"), "utf8")).token;
  const client = createWSClient({
    url: `${main.url.replace("http", "ws")}/env/${name}/trpc`,
    retryDelayMs: () => 100,
    WebSocket: class extends WebSocket {
      constructor(url) {
        super(url, ["trestle", token ?? ownToken()]);
        this.on("error", () => {});
      }
    },
  });
  main.clients.push(client);
  return createTRPCClient({ links: [wsLink({ client })] });
}
