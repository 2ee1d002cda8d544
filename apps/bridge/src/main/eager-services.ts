import { PluginHost } from "@trestle/plugin-host/host/host";
import { findBundled } from "@trestle/plugin-host/host/packages/bundled";
import type { Leaving, ServeOptions, Successor } from "@trestle/protocol/environment";
import { resolveLinks } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { ProcessGroups } from "@trestle/system/process-groups";
import { AcpDriver } from "../agents/drivers/acp/driver.ts";
import { PluginDriver } from "../agents/drivers/plugin/driver.ts";
import { AgentFeeds } from "../agents/drivers/plugin/feeds.ts";
import { Handoffs } from "../agents/drivers/plugin/handoffs.ts";
import { TerminalDriver } from "../agents/drivers/terminal/driver.ts";
import { McpServers } from "../agents/providers/mcp-servers.ts";
import { OfferStore } from "../agents/providers/offer-store.ts";
import { PluginProviders } from "../agents/providers/plugin-providers.ts";
import { Providers } from "../agents/providers/providers.ts";
import { AgentLauncher } from "../agents/turns/agent-launcher.ts";
import { Conversations } from "../agents/turns/conversations.ts";
import { TurnJournal } from "../agents/turns/journal.ts";
import { SpareAgents } from "../agents/turns/spare-agents.ts";
import { TranscriptViews } from "../api/access/transcript-view.ts";
import { receiveSignals } from "../api/signals.ts";
import { SignIns } from "../features/agent-setup/sign-ins.ts";
import { Attention } from "../features/attention/attention.ts";
import { CheckFollower } from "../features/checks/check-follower.ts";
import { Checks } from "../features/checks/checks.ts";
import { Keybindings } from "../features/keybindings/keybindings.ts";
import { Landings } from "../features/landing/landings.ts";
import { AgentFrameControls } from "../features/plugins/agent-frames.ts";
import { followProjects, meetNeeds } from "../features/plugins/needs.ts";
import { PluginNotices } from "../features/plugins/notices.ts";
import { RequestHooks } from "../features/plugins/request-hooks.ts";
import { PluginSandboxes } from "../features/plugins/sandbox.ts";
import { createThreadsAndTasks } from "../features/plugins/threads-and-tasks.ts";
import { ToolRequests } from "../features/plugins/tool-requests.ts";
import { createWorkbench } from "../features/plugins/workbench.ts";
import { HostRequests } from "../features/sandbox/host-requests.ts";
import { ModeChanges } from "../features/sandbox/modes.ts";
import { Refusals } from "../features/sandbox/refusals.ts";
import { ProjectGranting } from "../features/setup/grants.ts";
import { ProjectScripts } from "../features/setup/scripts.ts";
import { DueArchives } from "../features/tasks/due-archives.ts";
import { TaskFollower } from "../features/tasks/follower.ts";
import { TaskLauncher } from "../features/tasks/launcher.ts";
import { TaskStore } from "../features/tasks/store.ts";
import { Tasks } from "../features/tasks/tasks.ts";
import { ThreadLifecycle } from "../features/threads/lifecycle.ts";
import { Preparations } from "../features/threads/preparations.ts";
import { Shelving } from "../features/threads/shelving.ts";
import { Standings } from "../features/threads/standings.ts";
import { Address } from "../platform/address.ts";
import { Config } from "../platform/config.ts";
import { Database } from "../platform/database.ts";
import { installedPath } from "../platform/installation.ts";
import type { Logger } from "../platform/log.ts";
import { openLog } from "../platform/log.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import { Attachments } from "../records/attachments.ts";
import { CheckpointStore } from "../records/checkpoints.ts";
import { CheckStore } from "../records/checks.ts";
import type { Environment } from "../records/environment.ts";
import { readIdentity } from "../records/environment.ts";
import { EventStream } from "../records/events.ts";
import { KeptAgents } from "../records/kept-agents.ts";
import { MIGRATIONS } from "../records/migrations.ts";
import { GrantStore } from "../records/projects/grants.ts";
import { Projects } from "../records/projects/projects.ts";
import { ProjectStore } from "../records/projects/store.ts";
import { PullLinks } from "../records/pull-links.ts";
import { PushSubscriptions } from "../records/push-subscriptions.ts";
import { MessageQueue } from "../records/queue.ts";
import { RequestStore } from "../records/requests.ts";
import { Access } from "../records/sessions/access.ts";
import { AccessStore } from "../records/sessions/store.ts";
import { ThreadStore } from "../records/threads/store.ts";
import { Threads } from "../records/threads/threads.ts";
import { OpenItems } from "../records/transcript/open-items.ts";
import { TranscriptStore } from "../records/transcript/store.ts";
import { Transcripts } from "../records/transcript/transcripts.ts";
import { TurnStore } from "../records/turns.ts";
import { UsageLedger } from "../records/usage.ts";
import { AgentProcesses } from "../runtime/agent-processes.ts";
import { Ports } from "../runtime/ports.ts";
import { Sandboxes } from "../runtime/sandbox/sandboxes.ts";
import { ThreadPolicies } from "../runtime/sandbox/thread-policy.ts";
import { Wardens } from "../runtime/sandbox/wardens.ts";
import { SearchPath } from "../runtime/search-path.ts";
import { SignalSockets } from "../runtime/signal-sockets.ts";
import { TerminalStore } from "../runtime/terminals/store.ts";
import { Terminals } from "../runtime/terminals/terminals.ts";
import { UserPrograms } from "../runtime/user-programs.ts";
import { ThreadVariables } from "../runtime/variables.ts";
import { Checkouts } from "../workspace/checkouts.ts";
import { Checkpoints } from "../workspace/checkpoints/checkpoints.ts";
import { Vaults } from "../workspace/checkpoints/vaults.ts";
import { UserGit } from "../workspace/git/user-git.ts";
import { SandboxedBranches } from "../workspace/sandboxed-branches.ts";
import { WorktreeIntents } from "../workspace/worktrees/intents.ts";
import { WorktreeMaker } from "../workspace/worktrees/maker.ts";
import { SpareWorktrees } from "../workspace/worktrees/spares.ts";
import { Worktrees } from "../workspace/worktrees/worktrees.ts";
import type { Comparisons } from "./comparisons.ts";

/** What is built at every start. */
export interface EagerServices {
  access: Access;
  address: Address;
  agentFeeds: AgentFeeds;
  agentFrames: AgentFrameControls;
  attachments: Attachments;
  attention: Attention;
  checkouts: Checkouts;
  checkpoints: Checkpoints;
  checkFollower: CheckFollower;
  checks: Checks;
  config: Config;
  conversations: Conversations;
  database: Database;
  environment: Environment;
  events: EventStream;
  granting: ProjectGranting;
  keybindings: Keybindings;
  landings: Landings;
  lifecycle: ThreadLifecycle;
  log: Logger;
  mcpServers: McpServers;
  modes: ModeChanges;
  paths: HomePaths;
  pluginNotices: PluginNotices;
  plugins: PluginHost;
  ports: Ports;
  processes: ProcessGroups;
  programs: UserPrograms;
  projects: Projects;
  providers: Providers;
  pullLinks: PullLinks;
  requestHooks: RequestHooks;
  sandboxes: Sandboxes;
  scripts: ProjectScripts;
  searchPath: SearchPath;
  signIns: SignIns;
  standings: Standings;
  taskFollower: TaskFollower;
  taskLauncher: TaskLauncher;
  tasks: Tasks;
  terminals: Terminals;
  threads: Threads;
  toolRequests: ToolRequests;
  transcripts: Transcripts;
  transcriptViews: TranscriptViews;
  turns: TurnStore;
  usage: UsageLedger;
  userGit: UserGit;
  wardens: Wardens;
}

/** Builds the services layer by layer, and starts no process. They stop in the opposite order. */
export function createEagerServices(
  paths: HomePaths,
  options: ServeOptions,
  shutdown: Shutdown,
  comparisons: () => Promise<Comparisons>,
): EagerServices {
  const config = new Config(paths.config);
  const database = new Database(paths.database, MIGRATIONS);
  const log = openLog(paths.log);
  const address = new Address(options, config.current);
  const processes = new ProcessGroups(paths.processes);
  shutdown.add(() => {
    database.close();
    log.info("stopped");
  });

  const access = new Access(new AccessStore(database));
  const attachments = new Attachments(paths.attachments);
  const environment = {
    ...readIdentity(database, config.current.name),
    demo: options.demo,
    leave: (leaving: Leaving, successor?: Successor) => void shutdown.run(leaving, successor),
  };
  const events = new EventStream(database, log);
  const projects = new Projects(new ProjectStore(database));
  const threads = new Threads(database, new ThreadStore(database), events);
  const transcripts = new Transcripts(new TranscriptStore(database), new OpenItems(database));
  const turns = new TurnStore(database);
  const usage = new UsageLedger(database);
  projects.changes.listen((projectId) => threads.projectChanged(projectId));

  const sandboxedBranches = new SandboxedBranches(resolveLinks(paths.sandboxes), threads, transcripts);
  shutdown.add(() => sandboxedBranches.drained());
  const checkouts = new Checkouts(projects, threads, paths, sandboxedBranches);
  const vaults = new Vaults(paths.vaults);
  const checkpoints = new Checkpoints(
    new CheckpointStore(database),
    vaults,
    paths.editJournals,
    checkouts,
    transcripts,
    turns,
    log,
  );
  shutdown.add(() => checkpoints.drained());

  const searchPath = new SearchPath(config);
  const ports = new Ports(threads);
  const grants = new GrantStore(database);
  const wardens = new Wardens(paths, log);
  shutdown.add(() => wardens.close());
  const sandboxes = new Sandboxes(
    sandboxedBranches,
    checkouts,
    grants,
    paths,
    new ThreadPolicies(
      address,
      sandboxedBranches,
      checkouts,
      config,
      grants,
      paths,
      ports,
      searchPath,
      threads,
    ),
    searchPath,
    threads,
    wardens,
  );
  const programs = new UserPrograms(processes, sandboxes, searchPath);
  const userGit = new UserGit(programs, sandboxes);
  const maker = new WorktreeMaker(paths.worktrees, new WorktreeIntents(database), userGit);
  const spares = new SpareWorktrees(maker, userGit);
  const worktrees = new Worktrees(config, maker, spares, userGit);
  const standings = new Standings(checkouts, log, threads, events, sandboxedBranches);
  shutdown.add(() => standings.drained());
  const signalSockets = new SignalSockets(paths);
  const variables = new ThreadVariables(address, paths, ports, searchPath, signalSockets);
  const terminals = new Terminals(
    access,
    log,
    paths,
    sandboxes,
    new TerminalStore(database),
    threads,
    variables,
  );
  shutdown.add(async () => {
    signalSockets.closeAll();
    // A demo's home is deleted, so nothing may stay behind in it.
    if (options.demo) await terminals.endAll();
    await terminals.leave();
  });

  const agentProcesses = new AgentProcesses(paths);
  shutdown.add(() => agentProcesses.leave());

  // Plugins bring providers and also start threads, so their host is built before some of what it calls.
  const tasks = new Tasks(database, events, projects, new TaskStore(database), threads);
  const pluginNotices = new PluginNotices(database, events);
  const threadsAndTasks = createThreadsAndTasks(
    database,
    events,
    pluginNotices,
    projects,
    tasks,
    threads,
    transcripts,
    turns,
    () => ({
      checks,
      conversations,
      diffs: async () => (await comparisons()).diffs,
      lifecycle,
      providers,
      taskLauncher,
    }),
  );
  const workbench = createWorkbench(
    config,
    database,
    environment,
    log,
    paths,
    processes,
    new PluginSandboxes(paths, projects, sandboxes, wardens),
    searchPath,
    threads,
    threadsAndTasks,
  );
  const plugins = new PluginHost(workbench, options.plugins, findBundled(installedPath("plugins")));
  shutdown.add(() => plugins.close());
  meetNeeds(events, plugins, threads);
  followProjects(plugins, projects);

  const providers = new Providers(
    config,
    new OfferStore(database),
    paths,
    new PluginProviders(plugins),
    searchPath,
    variables,
  );
  const mcpServers = new McpServers(paths);
  const agentFeeds = new AgentFeeds();
  const handoffs = new Handoffs(access, terminals, threads, transcripts, variables, log);
  const drivers = {
    acp: new AcpDriver(threads, {
      providers,
      attachments,
      config,
      groups: processes,
      log,
      mcpServers,
      processes: agentProcesses,
      records: new KeptAgents(database),
      sandboxes,
    }),
    terminal: new TerminalDriver(access, config, providers, signalSockets, terminals, threads),
    plugin: new PluginDriver(access, plugins, workbench.agents, agentFeeds, handoffs, signalSockets, threads),
  };
  const queue = new MessageQueue(database);
  const requests = new RequestStore(database);
  const journal = new TurnJournal(database, events, queue, requests, threads, transcripts, turns, usage);
  const spareAgents = new SpareAgents(drivers, ports, providers, variables);
  shutdown.add(() => spareAgents.close());
  const launcher = new AgentLauncher(
    drivers,
    plugins.hooks,
    providers,
    access,
    address,
    attachments,
    config,
    spareAgents,
    threads,
    turns,
    variables,
  );
  const conversations = new Conversations(journal, launcher, checkpoints, log);
  shutdown.add((leaving) => conversations.close(leaving));
  mcpServers.changes.listen(() => conversations.stopIdleAgents());
  providers.changes.listen(() => conversations.stopWithdrawnAgents());
  receiveSignals(signalSockets, conversations, drivers.terminal, threads, log);

  const signIns = new SignIns(conversations, processes, providers, terminals, threads, transcripts);
  shutdown.add(() => signIns.close());
  const scripts = new ProjectScripts(conversations, database, projects, terminals, threads, transcripts);
  const granting = new ProjectGranting(paths, projects, grants);
  grants.changes.listen(() => conversations.stopIdleAgents(threads.listSandboxed()));
  new HostRequests(conversations, grants, journal, wardens);
  new Refusals(paths, projects, sandboxes, threads, transcripts, turns, events, wardens);
  const lifecycle = new ThreadLifecycle(
    conversations,
    database,
    granting,
    log,
    new Preparations(checkouts, maker, projects, scripts, spareAgents, spares, threads, vaults),
    projects,
    providers,
    sandboxes,
    scripts,
    new Shelving(checkouts, checkpoints, log, projects, standings, threads, transcripts, worktrees),
    signalSockets,
    terminals,
    threads,
    transcripts,
    worktrees,
  );
  shutdown.add(() => lifecycle.close());
  const checks = new Checks(
    checkouts,
    config,
    programs,
    projects,
    scripts,
    new CheckStore(database),
    threads,
    variables,
    events,
    standings,
  );
  const checkFollower = new CheckFollower(
    checkouts,
    checkpoints,
    checks,
    config,
    conversations,
    database,
    projects,
    scripts,
    threads,
    transcripts,
    turns,
    events,
  );
  const landings = new Landings(checkouts, checkpoints, standings, threads, userGit);
  const taskLauncher = new TaskLauncher(config, lifecycle, projects, providers, tasks, threads);
  const pullLinks = new PullLinks(database);

  // biome-ignore format: the interface above has them a line each
  return {
    access, address, agentFeeds, attachments, checkouts, checkpoints, config, conversations, database, environment,
    events, lifecycle, log, mcpServers, paths, pluginNotices, plugins, processes, programs, projects, providers, pullLinks,
    scripts, searchPath, signIns, standings, taskLauncher, tasks, terminals, threads, transcripts, turns,
    ports, usage, userGit, checkFollower, checks, landings, granting, sandboxes, wardens,
    requestHooks: new RequestHooks(conversations, journal, plugins, log),
    toolRequests: new ToolRequests(conversations, journal),
    modes: new ModeChanges(checkouts, checks, conversations, sandboxes, scripts, terminals, threads, transcripts),
    agentFrames: new AgentFrameControls(conversations, drivers.plugin, handoffs, threads),
    attention: new Attention(new PushSubscriptions(database), log, threads, paths, events),
    keybindings: new Keybindings(paths.keybindings),
    taskFollower: new TaskFollower(events, config, new DueArchives(database), lifecycle, tasks, threads, log),
    transcriptViews: new TranscriptViews(checkouts, threads, transcripts),
  };
}
