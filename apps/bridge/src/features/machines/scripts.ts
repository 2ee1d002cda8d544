import { quoteWord } from "@trestle/protocol/command-line";

// What runs on the other machine, in plain `sh`. Each answers in lines of "trestle:NAME=value", since a profile may print too.

const COMMON = `
say() { printf '\\ntrestle:%s=%s\\n' "$1" "$2"; }
folder="$HOME/.local/share/trestle"
home="\${TRESTLE_HOME:-$HOME/.trestle}"
loads() {
  (cd "$1" && ./node -e 'new (require("better-sqlite3"))(":memory:"); require("@lydell/node-pty")') </dev/null
}
is_running() {
  pid=$(sed -n 's/.*"pid":\\([0-9]*\\).*/\\1/p' "$home/bridge.json" 2>/dev/null)
  [ -n "$pid" ] && kill -0 "$pid" 2>/dev/null && ! grep -qs '^State:.*zombie' "/proc/$pid/status"
}
`;

export function readAnswers(output: Buffer): Record<string, string> {
  const lines = [...output.toString().matchAll(/^trestle:(\w+)=(.*)$/gm)];
  return Object.fromEntries(lines.map(([, name, value]) => [name, value]));
}

/** It changes nothing. Version managers put Node on the PATH only in an interactive shell. */
export const SURVEY = `${COMMON}
PATH="$("\${SHELL:-sh}" -ilc /usr/bin/env </dev/null 2>/dev/null | sed -n 's/^PATH=//p' | tail -n 1):$PATH"
say system "$(uname -s)"
say folder "$folder"
say home "$home"
say git "$(git --version 2>/dev/null)"
command -v tar >/dev/null && say tar yes
found=
IFS=:
for place in $PATH; do
  [ -x "$place/node" ] && found="$found$("$place/node" -p 'JSON.stringify([process.versions.node, process.execPath])' </dev/null),"
done
unset IFS
say nodes "[\${found%,}]"
nearest="$folder"
while [ ! -d "$nearest" ]; do nearest=$(dirname "$nearest"); done
say freeKiB "$(df -Pk "$nearest" | awk 'NR == 2 { print $4 }')"
[ -e "$home" ] && say hasHome yes
is_running && say isRunning yes
loads "$folder/current" 2>/dev/null && say installed "$("$folder/current/trestle" --version </dev/null)"
true
`;

/** Takes the archive as its input. Nothing of it stays unless all of it works. */
export const install = (node: string, release: string): string => `${COMMON}
set -e
release="$folder/"${quoteWord(release)}
trap 'rm -rf "$release" "$release.link"; rmdir "$folder" 2>/dev/null' EXIT
trap 'exit 1' HUP PIPE TERM
mkdir -p "$release"
(cd "$release" && tar -xzof -)
ln -s ${quoteWord(node)} "$release/node"
if ! loads "$release" 2>/dev/null; then
  say step npm
  rm -rf "$release/node_modules"
  (cd "$release" && PATH="$(dirname ${quoteWord(node)}):$PATH" npm install --omit=dev --no-audit --no-fund) </dev/null >&2
  loads "$release"
fi
cat >"$release/trestle" <<'END'
#!/bin/sh
current="$HOME/.local/share/trestle/current"
exec "$current/node" "$current/apps/cli/dist/trestle.js" "$@"
END
chmod +x "$release/trestle"
ln -s "$release" "$release.link"
"$release/node" -e 'require("fs").renameSync(...process.argv.slice(1))' "$release.link" "$folder/current"
trap - EXIT
# A keeper of the last two may still be running.
ls -d "$folder"/release-* | sort -r | tail -n +4 | while read -r old; do [ "$old" = "$release" ] || rm -rf "$old"; done
`;

/** What one attempt to add a machine has done there. */
export interface Traces {
  release?: string;
  started?: boolean;
  madeHome?: boolean;
}

export const takeBack = ({ release, started, madeHome }: Traces): string => `${COMMON}
${started ? `"$folder/current/trestle" --home "$home" stop ${madeHome ? "--all" : ""} </dev/null` : ""}
${madeHome ? 'is_running || rm -rf "$home"' : ""}
release="$folder/"${quoteWord(release ?? "none")}
[ -d "$release" ] || exit 0
rm -rf "$release" "$folder/current"
earlier=$(ls -d "$folder"/release-* 2>/dev/null | sort | tail -n 1)
if [ -n "$earlier" ]; then ln -s "$earlier" "$folder/current"; else rmdir "$folder"; fi
`;

export interface Start {
  host: string;
  port: string;
  /** The run file's process does not answer, and may be another that has been given its id. The home's lock settles that. */
  evenIfRunning?: boolean;
}

/**
 * Gives the running bridge's run file. One that has crashed is started again on its port, which its agents know.
 * One that was stopped is started only with `listenOn`.
 */
export const findBridge = (listenOn: Start | null): string => `${COMMON}
${listenOn?.evenIfRunning ? "seems_running() { false; }" : "seems_running() { is_running; }"}
if ! seems_running && { [ -s "$home/bridge.json" ] || ${listenOn !== null}; }; then
  if [ -f "$HOME/.config/systemd/user/trestle.service" ] && systemctl --user start trestle </dev/null 2>/dev/null; then
    for try in 1 2 3 4 5 6 7 8 9 10; do is_running || sleep 1; done
  fi
  if ! seems_running; then
    [ -e "$home" ] || say madeHome yes
    [ -x "$folder/current/node" ] || { say isGone yes; exit; }
    port=$(sed -n 's/.*"url":"[^"]*:\\([0-9][0-9]*\\).*/\\1/p' "$home/bridge.json" 2>/dev/null)
    serve() {
      "$folder/current/trestle" serve --detach --no-open --home "$home" --host ${quoteWord(listenOn?.host ?? "127.0.0.1")} --port "$1" </dev/null >/dev/null
    }
    cd "$HOME" && { serve "\${port:-${Number(listenOn?.port ?? 0)}}" 2>/dev/null || serve 0; } && say started yes
    is_running || exit 1
  fi
fi
say folder "$folder"
is_running && say runFile "$(cat "$home/bridge.json")"
true
`;
