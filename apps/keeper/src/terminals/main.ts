import { listen } from "../server.ts";
import { TerminalKeeper } from "./keeper.ts";

const [, , socket = ""] = process.argv;
listen(new TerminalKeeper(), socket, "trestle-keeper");
