import { PluginHost } from "@trestle/plugin-host/host";
import { findBundled } from "@trestle/plugin-host/packages/bundled";
import type { ServeOptions } from "@trestle/protocol/environment";
import type { HomePaths } from "@trestle/system/home";
import { ProcessGroups } from "@trestle/system/process-groups";
import { Access } from "../records/sessions/access.ts";
import { AccessStore } from "../records/sessions/store.ts";
import { AcpDriver } from "../agents/drivers/acp/driver.ts";
import { AgentLauncher } from "../agents/turns/agent-launcher.ts";
import { Conversations } from "../agents/turns/conversations.ts";
import { TurnJournal } from "../agents/turns/journal.ts";
import { Attachments } from "../records/attachments.ts";
import { type Environment, readIdentity } from "../records/environment.ts";
import { EventStream } from "../records/events.ts";
import { Config } from "../platform/config.ts";
import { type Logger, openLog } from "../platform/log.ts";
import { Address } from "../platform/address.ts";
import { installedPath } from "../platform/installation.ts";
import { Keybindings } from "../features/keybindings/keybindings.ts";
import { Mcp } from "../api/routes/mcp.ts";
import { AgentFeeds } from "../agents/drivers/plugin/feeds.ts";
import { AgentFrameControls } from "../features/plugins/agent-frames.ts";
import { Handoffs } from "../agents/drivers/plugin/handoffs.ts";
import { PluginDriver } from "../agents/drivers/plugin/driver.ts";
import { PluginNotices } from "../features/plugins/notices.ts";
import { createWork } from "../features/plugins/work.ts";
import { createWorkbench } from "../features/plugins/workbench.ts";
import { Projects } from "../records/projects/projects.ts";
import { ProjectStore } from "../records/projects/store.ts";
import { OfferStore } from "../agents/providers/offer-store.ts";
import { PluginProviders } from "../agents/providers/plugin-providers.ts";
import { SearchPath } from "../runtime/search-path.ts";
import { Providers } from "../agents/providers/providers.ts";
import { MessageQueue } from "../records/queue.ts";
import { RequestStore } from "../records/requests.ts";
import { TurnStore } from "../records/turns.ts";
import { createReviewServices, type ReviewServices } from "./review.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import { Database } from "../platform/database.ts";
import { DueArchives } from "../features/tasks/due-archives.ts";
import { TaskFollower } from "../features/tasks/follower.ts";
import { Tasks } from "../features/tasks/tasks.ts";
import { TaskStore } from "../features/tasks/store.ts";
import { TaskLauncher } from "../features/tasks/launcher.ts";
import { TerminalDriver } from "../agents/drivers/terminal/driver.ts";
import { receiveSignal } from "../api/signals.ts";
import { createTerminalServices, type TerminalServices } from "./terminals.ts";
import { ThreadLifecycle } from "../features/threads/lifecycle.ts";
import { Threads } from "../records/threads/threads.ts";
import { ThreadStore } from "../records/threads/store.ts";
import { WorktreeIntents } from "../workspace/worktrees/intents.ts";
import { Worktrees } from "../workspace/worktrees/worktrees.ts";
import { Transcripts } from "../records/transcript/transcripts.ts";
import { TranscriptStore } from "../records/transcript/store.ts";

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
