// A program of its own, which runs its arguments in a pseudo-terminal and joins that to its pipes. In the bridge,
// the terminal would be inherited by every program that is started later, and passphrases are typed into it.
import { Pty } from "@trestle/system/pty";

const program = { argv: process.argv.slice(2), cwd: ".", env: process.env, look: { cols: 80, rows: 24 } };
const pty = new Pty(program, (text) => process.stdout.write(text));
process.stdin.setEncoding("utf8").on("data", (text: string) => pty.write(text));
process.stdin.on("end", () => pty.hangUp());
process.on("SIGTERM", () => pty.hangUp());
void pty.exitCode.then((code) => process.stdout.write("", () => process.exit(code)));
