import { ProcessGroups } from "@trestle/system/process-groups";
import { listen } from "../server.ts";
import { AgentKeeper } from "./keeper.ts";

const [, , socket = "", ledger = ""] = process.argv;
listen(new AgentKeeper(new ProcessGroups(ledger)), socket, "trestle-agent-keeper");
