import type { Access } from "../access/service.ts";
import type { Attachments } from "../attachments/service.ts";
import type { Config } from "../home/config.ts";
import type { Logger } from "../home/log.ts";
import type { Address } from "../http/address.ts";
import type { Handoffs } from "../plugin-agents/handoffs.ts";
import type { Providers } from "../providers/service.ts";
import type { Checkpoints } from "../review/checkpoints.ts";
import type { Database } from "../storage/database.ts";
import type { Terminals } from "../terminals/service.ts";
import type { Threads } from "../threads/service.ts";
import type { Transcripts } from "../transcript/service.ts";
import type { UsageLedger } from "../usage/ledger.ts";
import type { ThreadVariables } from "../workspace/variables.ts";
import type { MessageQueue } from "./queue.ts";

export interface Dependencies {
  access: Access;
  address: Address;
  attachments: Attachments;
  checkpoints: Checkpoints;
  config: Config;
  database: Database;
  handoffs: Handoffs;
  log: Logger;
  providers: Providers;
  queue: MessageQueue;
  terminals: Terminals;
  threads: Threads;
  transcripts: Transcripts;
  usage: UsageLedger;
  variables: ThreadVariables;
}
