export const KiB = 1024;
export const MiB = 1024 * KiB;

export const LIMITS = {
  socketMessageBytes: 8 * MiB,
  /** Past this, the bridge takes no more calls from that client until it has read them. */
  unreadAnswerBytes: 8 * MiB,
  promptCharacters: 1_000_000,
  titleCharacters: 200,
  linkMs: 366 * 24 * 3_600_000,
  queuedMessages: 50,
  attachmentsPerMessage: 10,
  attachmentBytes: 20 * MiB,
  /** Per piece of tool output or diff kept in a transcript. The agent itself still sees all of it. */
  toolOutputCharacters: 64_000,
  /** One message from an ACP agent. */
  agentLineBytes: 32 * MiB,
  transcriptPageItems: 60,
  repositoriesPerProject: 20,
  folderEntries: 500,
  taskTitleCharacters: 255,
  taskDescriptionCharacters: 65_536,
  tagsPerTask: 20,
  tagCharacters: 64,
  blockersPerTask: 50,
  pluginPromptCharacters: 100_000,
  noticesPerPlugin: 50,
  /** A checkpoint keeps a larger file in the home folder, so that it leaves no weight in the repository. */
  repositoryFileBytes: MiB,
  /** A larger file is in no checkpoint, so that a data set or a build never fills the disk. */
  checkpointFileBytes: 20 * MiB,
  checkpointIgnoredFiles: 2000,
  checkpointIgnoredBytes: 20 * MiB,
  /** Destroy leaves out an ignored folder that a build makes, if it is larger. */
  savedBuildFolderBytes: 20 * MiB,
  listedCommits: 100,
  savedPromptCharacters: 20_000,
  foundInThread: 500,
  textMatches: 2000,
  textSearchSeconds: 60,
  /** Of a diff, for an agent to describe. */
  draftedFromCharacters: 60_000,
  reviewedCharacters: 300_000,
  findings: 50,
  attempts: 8,
  /** From then on, a thread's worktree is offered to be freed. */
  idleDays: 14,
  /** In one list of changes, or one folder of the file tree. */
  reviewFiles: 3000,
  diffLines: 20_000,
  viewedFileBytes: 2 * MiB,
  previewErrors: 50,
  imageBytes: 4 * MiB,
  commitMessageCharacters: 65_536,
  pullRequests: 50,
  destroyedDays: 30,
  /** A thread or a repository on its way to another environment. */
  parcelBytes: 2048 * MiB,
} as const;

export const TERMINAL_LIMITS = {
  perThread: 20,
  scrollbackLines: 5000,
  cols: 1000,
  rows: 500,
  inputCharacters: 2_000_000,
  /** Typed, and not yet read by the program. */
  pendingInputBytes: 8 * MiB,
} as const;
