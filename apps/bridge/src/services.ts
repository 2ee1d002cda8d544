import { PluginHost } from "@trestle/plugin-host/host";
import { findBundled } from "@trestle/plugin-host/packages/bundled";
import type { ServeOptions } from "@trestle/protocol/environment";
import type { HomePaths } from "@trestle/system/home";
import { ProcessGroups } from "@trestle/system/process-groups";
import { Access } from "./access/service.ts";
import { AccessStore } from "./access/store.ts";
import { Attachments } from "./attachments/service.ts";
import { MessageQueue } from "./conversation/queue.ts";
import { Conversations } from "./conversation/service.ts";
import { type Environment, readIdentity } from "./environment/environment.ts";
import { EventStream } from "./events/stream.ts";
import { Config } from "./home/config.ts";
import { type Logger, openLog } from "./home/log.ts";
import { Address } from "./http/address.ts";
import { installedPath } from "./installation.ts";
import { Keybindings } from "./keybindings/service.ts";
import { Mcp } from "./mcp/service.ts";
import { AgentFeeds } from "./plugin-agents/feeds.ts";
import { Handoffs } from "./plugin-agents/handoffs.ts";
import { PluginProviders } from "./plugin-agents/providers.ts";
import { PluginNotices } from "./plugins/notices.ts";
import { createWork } from "./plugins/work.ts";
import { createWorkbench } from "./plugins/workbench.ts";
import { Projects } from "./projects/service.ts";
import { ProjectStore } from "./projects/store.ts";
import { OfferStore } from "./providers/offer-store.ts";
import { SearchPath } from "./providers/search-path.ts";
import { Providers } from "./providers/service.ts";
import { createReviewServices, type ReviewServices } from "./review/wiring.ts";
import type { Shutdown } from "./shutdown.ts";
import { Database } from "./storage/database.ts";
import { Tasks } from "./tasks/service.ts";
import { TaskStore } from "./tasks/store.ts";
import { TaskWork } from "./tasks/work.ts";
import { receiveSignal } from "./terminal-agents/signals.ts";
import { createTerminalServices, type TerminalServices } from "./terminals/wiring.ts";
import { ThreadLifecycle } from "./threads/lifecycle.ts";
import { Threads } from "./threads/service.ts";
import { ThreadStore } from "./threads/store.ts";
import { WorktreeIntents } from "./threads/worktree-intents.ts";
import { Worktrees } from "./threads/worktrees.ts";
import { Transcripts } from "./transcript/service.ts";
import { TranscriptStore } from "./transcript/store.ts";

/** What routers and routes can reach. */
export interface Services extends TerminalServices, ReviewServices {
  access: Access;
  address: Address;
  agentFeeds: AgentFeeds;
  attachments: Attachments;
  config: Config;
  conversations: Conversations;
  environment: Environment;
  events: EventStream;
  handoffs: Handoffs;
  keybindings: Keybindings;
  lifecycle: ThreadLifecycle;
  log: Logger;
  mcp: Mcp;
  paths: HomePaths;
  pluginNotices: PluginNotices;
  plugins: PluginHost;
  processes: ProcessGroups;
  projects: Projects;
  providers: Providers;
  searchPath: SearchPath;
  tasks: Tasks;
  taskWork: TaskWork;
  threads: Threads;
  transcripts: Transcripts;
}

/** Builds every service, and starts no process. */
export function createServices(paths: HomePaths, options: ServeOptions, shutdown: Shutdown): Services {
  const config = new Config(paths.config);
  const database = new Database(paths.database);
  const log = openLog(paths.log);
  shutdown.add(() => {
    database.close();
    log.info("stopped");
  });

  const events = new EventStream(database, log);
  const core = {
    access: new Access(new AccessStore(database)),
    address: new Address(options, config.current),
    attachments: new Attachments(paths.attachments),
    config,
    environment: {
      ...readIdentity(database, config.current.name),
      demo: options.demo,
      requestStop: () => void shutdown.run(),
    },
    events,
    keybindings: new Keybindings(paths.keybindings),
    log,
    paths,
    pluginNotices: new PluginNotices(database, events),
    processes: new ProcessGroups(paths.processes),
    projects: new Projects(new ProjectStore(database)),
    searchPath: new SearchPath(config),
    threads: new Threads(new ThreadStore(database), events),
    transcripts: new Transcripts(new TranscriptStore(database)),
  };
  const base = {
    ...core,
    ...createReviewServices(core, database, shutdown),
    ...createTerminalServices(core, database, shutdown),
  };
  base.projects.changes.listen((projectId) => base.threads.projectChanged(projectId));

  const work = createWork(database, () => ({ ...base, conversations, providers, tasks, taskWork }));
  const bundled = findBundled(installedPath("plugins"));
  const plugins = new PluginHost(createWorkbench({ ...base, database, work }), options.plugins, bundled);
  shutdown.add(() => plugins.close());

  const agents = { agentFeeds: new AgentFeeds(), handoffs: new Handoffs(base) };
  const pluginProviders = new PluginProviders({ ...base, ...agents, plugins, records: work.agents });
  const providers = new Providers({ ...base, offers: new OfferStore(database), pluginProviders });
  const conversations = new Conversations({
    ...base,
    ...agents,
    database,
    providers,
    queue: new MessageQueue(database),
  });
  shutdown.add(() => conversations.close());
  base.signalSockets.lines.listen((line) => receiveSignal({ ...base, conversations }, line));

  const worktrees = new Worktrees(paths.worktrees, new WorktreeIntents(database));
  const lifecycle = new ThreadLifecycle({ ...base, conversations, database, providers, worktrees });
  shutdown.add(() => lifecycle.drained());

  const tasks = new Tasks({ ...base, database, store: new TaskStore(database) });
  const taskWork = new TaskWork({ ...base, lifecycle, providers, tasks });

  return {
    ...base,
    ...agents,
    conversations,
    lifecycle,
    mcp: new Mcp(),
    plugins,
    providers,
    tasks,
    taskWork,
  };
}
