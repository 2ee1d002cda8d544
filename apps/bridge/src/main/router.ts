import { lazy } from "@trpc/server";
import { threadsRouter } from "../api/routers/threads.ts";
import { router } from "../api/trpc/trpc.ts";
import type { Shutdown } from "../platform/shutdown.ts";
import type { Services } from "./services.ts";

/**
 * Building a schema takes time, so a router loads with its first call, and so does what only it uses.
 * Every client begins with the threads. The return type is inferred, since it is the API.
 */
export function createRouter(services: Services, shutdown: Shutdown) {
  const { access, address, checkouts, checkpoints, config, conversations, landings, lifecycle } = services;
  const { plugins, programs, projects, providers, scripts, searchPath, tasks, terminals, threads } = services;
  const { pullLinks, standings, transcripts, transcriptViews, turns } = services;
  return router({
    access: lazy(async () =>
      (await import("../api/routers/access.ts")).accessRouter(access, address, threads),
    ),
    agentSetup: lazy(async () => {
      const { agentSetupRouter } = await import("../api/routers/agent-setup.ts");
      const { AgentInstalls } = await import("../features/agent-setup/installs.ts");
      return agentSetupRouter(
        new AgentInstalls(config, services.paths, programs, providers),
        services.signIns,
      );
    }),
    attempts: lazy(async () => {
      const { Attempts } = await import("../features/attempts/attempts.ts");
      return (await import("../api/routers/attempts.ts")).attemptsRouter(
        new Attempts(lifecycle, threads, transcripts, turns),
      );
    }),
    checks: lazy(async () =>
      (await import("../api/routers/checks.ts")).checksRouter(services.checks, services.checkFollower),
    ),
    conversation: lazy(async () =>
      (await import("../api/routers/conversation.ts")).conversationRouter(
        access,
        conversations,
        providers,
        services.requestHooks,
        threads,
      ),
    ),
    environment: lazy(async () =>
      (await import("../api/routers/environment.ts")).environmentRouter(
        address,
        config,
        services.environment,
        services.paths,
      ),
    ),
    files: lazy(async () => {
      const { filesRouter } = await import("../api/routers/files.ts");
      const { Editing } = await import("../features/editing/editing.ts");
      const { ThreadFiles } = await import("../workspace/files/browse.ts");
      const owner = new ThreadFiles(checkouts, threads, true);
      const editing = new Editing(checkouts, checkpoints, conversations, owner, standings);
      return filesRouter(editing, { owner, guest: new ThreadFiles(checkouts, threads, false) });
    }),
    keybindings: lazy(async () =>
      (await import("../api/routers/keybindings.ts")).keybindingsRouter(services.keybindings),
    ),
    history: lazy(async () => (await import("./history.ts")).createHistoryRouter(services)),
    landing: lazy(async () => {
      const { landingRouter } = await import("../api/routers/landing.ts");
      const { Drafting } = await import("../features/drafting/drafting.ts");
      const drafting = new Drafting(checkouts, conversations, threads, transcripts, turns);
      return landingRouter(checkouts, checkpoints, drafting, landings, projects, pullLinks);
    }),
    landingQueue: lazy(async () =>
      (await import("../api/routers/landing-queue.ts")).landingQueueRouter(
        await services.landingQueue(),
        threads,
      ),
    ),
    opinions: lazy(async () => {
      const { Drafting } = await import("../features/drafting/drafting.ts");
      const { Opinions } = await import("../features/opinions/opinions.ts");
      const { OpinionStore } = await import("../records/opinions.ts");
      const drafting = new Drafting(checkouts, conversations, threads, transcripts, turns);
      const opinions = new Opinions(
        checkouts,
        conversations,
        drafting,
        providers,
        new OpinionStore(services.database),
      );
      shutdown.add(() => opinions.close());
      return (await import("../api/routers/opinions.ts")).opinionsRouter(opinions);
    }),
    mcpServers: lazy(async () =>
      (await import("../api/routers/mcp-servers.ts")).mcpServersRouter(projects, services.mcpServers),
    ),
    pluginAgents: lazy(async () =>
      (await import("../api/routers/plugin-agents.ts")).pluginAgentsRouter(
        services.agentFeeds,
        services.agentFrames,
        threads,
      ),
    ),
    plugins: lazy(async () =>
      (await import("../api/routers/plugins.ts")).pluginsRouter(services.paths, plugins, programs),
    ),
    sidecars: lazy(async () =>
      (await import("../api/routers/sidecars.ts")).sidecarsRouter(services.pluginNotices, plugins),
    ),
    preview: lazy(async () => {
      const { gateway, previews } = await services.previews();
      return (await import("../api/routers/preview.ts")).previewRouter(gateway, previews, services.tunnels);
    }),
    projects: lazy(async () => {
      const { projectsRouter } = await import("../api/routers/projects.ts");
      const { ProjectMover } = await import("../features/threads/project-move.ts");
      return projectsRouter(
        lifecycle,
        new ProjectMover(checkouts, conversations, services.database, projects, threads),
        projects,
        threads,
      );
    }),
    providers: lazy(async () =>
      (await import("../api/routers/providers.ts")).providersRouter(config, providers, searchPath),
    ),
    pulls: lazy(async () => {
      const { pullsRouter } = await import("../api/routers/pulls.ts");
      const { PullRequests } = await import("../features/pulls/pulls.ts");
      const pulls = new PullRequests(
        conversations,
        lifecycle,
        programs,
        projects,
        pullLinks,
        threads,
        services.userGit,
      );
      return pullsRouter(checkouts, landings, programs, pullLinks, pulls, await services.threadPulls());
    }),
    prompts: lazy(async () => {
      const { promptsRouter } = await import("../api/routers/prompts.ts");
      const { SavedPrompts } = await import("../records/saved-prompts.ts");
      return promptsRouter(new SavedPrompts(services.database), transcripts, turns);
    }),
    push: lazy(async () => (await import("../api/routers/push.ts")).pushRouter(services.attention)),
    review: lazy(async () => (await import("./history.ts")).createReviewRouter(services)),
    sandbox: lazy(async () =>
      (await import("../api/routers/sandbox.ts")).sandboxRouter(services.granting, services.sandboxes),
    ),
    search: lazy(async () => {
      const { searchRouter } = await import("../api/routers/search.ts");
      const { TranscriptSearch } = await import("../features/search/transcript-search.ts");
      return searchRouter(new TranscriptSearch(services.database, transcripts), transcriptViews);
    }),
    ssh: lazy(async () => (await import("../api/routers/ssh.ts")).sshRouter(await services.tunnels())),
    tasks: lazy(async () => {
      const { tasksRouter } = await import("../api/routers/tasks.ts");
      const { TaskCompletions } = await import("../features/tasks/undo.ts");
      return tasksRouter(
        new TaskCompletions(lifecycle, tasks, threads),
        services.taskLauncher,
        tasks,
        threads,
      );
    }),
    terminals: lazy(async () =>
      (await import("../api/routers/terminals.ts")).terminalsRouter(lifecycle, scripts, terminals, threads),
    ),
    threads: threadsRouter(checkouts, conversations, lifecycle, services.modes, standings, threads),
    transcript: lazy(async () =>
      (await import("../api/routers/transcript.ts")).transcriptRouter(
        threads,
        transcripts,
        turns,
        transcriptViews,
      ),
    ),
    transfers: lazy(async () => (await import("./transfers.ts")).createTransfersRouter(services)),
    usage: lazy(async () => (await import("../api/routers/usage.ts")).usageRouter(services.usage)),
    workspace: lazy(async () => {
      const { workspaceRouter } = await import("../api/routers/workspace.ts");
      const { Editor } = await import("../features/editor/editor.ts");
      return workspaceRouter(new Editor(config, searchPath, terminals, threads), scripts);
    }),
  });
}

export type AppRouter = ReturnType<typeof createRouter>;
