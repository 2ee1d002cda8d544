import { PluginHost } from "@trestle/plugin-host/host";
import { findBundled } from "@trestle/plugin-host/packages/bundled";
import type { ServeOptions } from "@trestle/protocol/environment";
import type { HomePaths } from "@trestle/system/home";
import { ProcessGroups } from "@trestle/system/process-groups";
import { Access } from "./access/service.ts";
import { AccessStore } from "./access/store.ts";
import { AcpDriver } from "./acp/driver.ts";
import { AgentLauncher } from "./agents/turns/agent-launcher.ts";
import { Conversations } from "./agents/turns/conversations.ts";
import { TurnJournal } from "./agents/turns/journal.ts";
import { Attachments } from "./attachments/service.ts";
import { type Environment, readIdentity } from "./environment/environment.ts";
import { EventStream } from "./events/stream.ts";
import { Config } from "./home/config.ts";
import { type Logger, openLog } from "./home/log.ts";
import { Address } from "./http/address.ts";
import { installedPath } from "./installation.ts";
import { Keybindings } from "./keybindings/service.ts";
import { Mcp } from "./mcp/service.ts";
import { AgentFeeds } from "./plugin-agents/feeds.ts";
import { AgentFrameControls } from "./plugin-agents/frame-controls.ts";
import { Handoffs } from "./plugin-agents/handoffs.ts";
import { PluginDriver } from "./plugin-agents/providers.ts";
import { PluginNotices } from "./plugins/notices.ts";
import { createWork } from "./plugins/work.ts";
import { createWorkbench } from "./plugins/workbench.ts";
import { Projects } from "./projects/service.ts";
import { ProjectStore } from "./projects/store.ts";
import { OfferStore } from "./providers/offer-store.ts";
import { PluginProviders } from "./providers/plugin-providers.ts";
import { SearchPath } from "./providers/search-path.ts";
import { Providers } from "./providers/service.ts";
import { MessageQueue } from "./records/queue.ts";
import { RequestStore } from "./records/requests.ts";
import { TurnStore } from "./records/turns.ts";
import { createReviewServices, type ReviewServices } from "./review/wiring.ts";
import type { Shutdown } from "./shutdown.ts";
import { Database } from "./storage/database.ts";
import { DueArchives } from "./tasks/due-archives.ts";
import { TaskFollower } from "./tasks/follower.ts";
import { Tasks } from "./tasks/service.ts";
import { TaskStore } from "./tasks/store.ts";
import { TaskLauncher } from "./tasks/work.ts";
import { TerminalDriver } from "./terminal-agents/service.ts";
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
  agentFrames: AgentFrameControls;
  taskFollower: TaskFollower;
  turns: TurnStore;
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
  taskWork: TaskLauncher;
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
    threads: new Threads(database, new ThreadStore(database), events),
    turns: new TurnStore(database),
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

  const { access, address, attachments, threads, variables } = base;
  const agentFeeds = new AgentFeeds();
  const handoffs = new Handoffs(base);
  const providers = new Providers(
    config,
    new OfferStore(database),
    new PluginProviders(plugins),
    base.searchPath,
    variables,
  );
  const drivers = {
    acp: new AcpDriver(providers, base.processes),
    terminal: new TerminalDriver(access, config, providers, base.signalSockets, base.terminals, threads),
    plugin: new PluginDriver(plugins, work.agents, agentFeeds, handoffs, threads),
  };
  const journal = new TurnJournal(
    database,
    events,
    new MessageQueue(database),
    new RequestStore(database),
    threads,
    base.transcripts,
    base.turns,
    base.usage,
  );
  const launcher = new AgentLauncher(
    drivers,
    providers,
    access,
    address,
    attachments,
    config,
    threads,
    variables,
  );
  const conversations = new Conversations(journal, launcher, base.checkpoints, log);
  shutdown.add(() => conversations.close());
  base.signalSockets.lines.listen((line) =>
    receiveSignal({ ...base, conversations, terminalDriver: drivers.terminal }, line),
  );

  const worktrees = new Worktrees(paths.worktrees, new WorktreeIntents(database));
  const lifecycle = new ThreadLifecycle({ ...base, conversations, database, providers, worktrees });
  shutdown.add(() => lifecycle.drained());

  const tasks = new Tasks({ ...base, database, store: new TaskStore(database) });
  const taskWork = new TaskLauncher(config, lifecycle, base.projects, providers, tasks, threads);

  return {
    ...base,
    agentFeeds,
    agentFrames: new AgentFrameControls(conversations, drivers.plugin, handoffs, threads),
    taskFollower: new TaskFollower(events, config, new DueArchives(database), lifecycle, tasks, threads, log),
    conversations,
    lifecycle,
    mcp: new Mcp(),
    plugins,
    providers,
    tasks,
    taskWork,
  };
}
