/** A database's `user_version` counts how many of these it has run. Add to the end; never edit a released one. */
export const MIGRATIONS: readonly string[] = [
  /* 1: the environment and who may use it */ `
  CREATE TABLE environment (id TEXT NOT NULL) STRICT;
  INSERT INTO environment VALUES (lower(hex(randomblob(16))));

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    label TEXT NOT NULL,
    thread_id TEXT,
    mode TEXT,
    origin TEXT,
    expires_at INTEGER,
    last_seen_at INTEGER
  ) STRICT;

  CREATE TABLE pairings (
    code_hash TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    thread_id TEXT,
    expires_at INTEGER NOT NULL
  ) STRICT;`,

  /* 2: projects, threads and conversations */ `
  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    hidden INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    title TEXT NOT NULL,
    provider TEXT NOT NULL,
    branch TEXT,
    base_branch TEXT,
    cwd TEXT NOT NULL,
    worktree_root TEXT,
    status TEXT NOT NULL,
    activity TEXT NOT NULL,
    attention TEXT,
    unread INTEGER NOT NULL,
    mode TEXT NOT NULL,
    plan INTEGER NOT NULL,
    model TEXT,
    effort TEXT,
    task_key TEXT,
    agent_conversation TEXT,
    open_turn INTEGER,
    usage TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE messages (
    position INTEGER PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES threads,
    id TEXT NOT NULL,
    queued TEXT,
    UNIQUE (thread_id, id)
  ) STRICT;
  CREATE INDEX queued_messages ON messages (thread_id, position) WHERE queued IS NOT NULL;

  CREATE TABLE transcript (
    thread_id TEXT NOT NULL REFERENCES threads,
    seq INTEGER NOT NULL,
    item INTEGER NOT NULL,
    at INTEGER NOT NULL,
    change TEXT NOT NULL,
    PRIMARY KEY (thread_id, seq)
  ) STRICT;
  CREATE INDEX transcript_items ON transcript (thread_id, item, seq);

  CREATE TABLE worktree_intents (
    thread_id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL,
    repository TEXT NOT NULL,
    root TEXT NOT NULL,
    new_branch TEXT,
    start_commit TEXT NOT NULL
  ) STRICT;

  CREATE TABLE provider_offers (provider TEXT PRIMARY KEY, offer TEXT NOT NULL) STRICT;`,

  /* 3: plugins. Storage has no foreign key, because it outlasts an unlink */ `
  CREATE TABLE plugins (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    format TEXT NOT NULL,
    linked INTEGER NOT NULL,
    location TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    halted TEXT,
    revision TEXT NOT NULL
  ) STRICT;

  CREATE TABLE plugin_storage (
    plugin_id TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (plugin_id, key)
  ) STRICT;`,

  /* 4: tasks */ `
  CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    project_id TEXT REFERENCES projects,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    tags TEXT NOT NULL,
    parent_key TEXT REFERENCES tasks,
    base_branch TEXT,
    rank REAL NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX task_order ON tasks (status, rank);
  CREATE INDEX subtasks ON tasks (parent_key);

  CREATE TABLE task_blockers (
    task_key TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    blocker_key TEXT NOT NULL REFERENCES tasks,
    PRIMARY KEY (task_key, blocker_key)
  ) STRICT;
  CREATE INDEX blocked_tasks ON task_blockers (blocker_key);

  CREATE TABLE task_counters (prefix TEXT PRIMARY KEY, last INTEGER NOT NULL) STRICT;

  CREATE INDEX task_threads ON threads (task_key);
  ALTER TABLE threads ADD COLUMN reused_branch TEXT;`,

  /* 5: terminals, and worktrees ready to run */ `
  ALTER TABLE threads ADD COLUMN kind TEXT NOT NULL DEFAULT 'acp';
  ALTER TABLE threads ADD COLUMN setup TEXT;
  ALTER TABLE threads ADD COLUMN setup_problem TEXT;
  ALTER TABLE threads ADD COLUMN port INTEGER;

  CREATE TABLE terminals (
    id TEXT PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES threads,
    purpose TEXT NOT NULL,
    label TEXT,
    program TEXT NOT NULL,
    place TEXT,
    pid INTEGER NOT NULL,
    state TEXT NOT NULL,
    exit_code INTEGER,
    argv TEXT NOT NULL,
    session_id TEXT,
    remains TEXT
  ) STRICT;

  CREATE TABLE script_consents (
    project_id TEXT NOT NULL REFERENCES projects,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (project_id, fingerprint)
  ) STRICT;`,

  /* 6: what plugins have asked for */ `
  CREATE TABLE plugin_creations (
    plugin_id TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    pending INTEGER NOT NULL,
    creation TEXT NOT NULL,
    PRIMARY KEY (plugin_id, operation_id)
  ) STRICT;
  CREATE INDEX pending_starts ON plugin_creations (pending) WHERE pending;

  CREATE TABLE plugin_notices (id TEXT PRIMARY KEY, plugin_id TEXT NOT NULL, notice TEXT NOT NULL) STRICT;`,

  /* 7: review, search and usage */ `
  CREATE TABLE checkpoints (
    thread_id TEXT NOT NULL REFERENCES threads,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    item INTEGER,
    tree_before TEXT NOT NULL,
    tree_after TEXT,
    at INTEGER NOT NULL,
    ended_at INTEGER,
    file_count INTEGER NOT NULL DEFAULT 0,
    additions INTEGER NOT NULL DEFAULT 0,
    deletions INTEGER NOT NULL DEFAULT 0,
    undone_by INTEGER,
    PRIMARY KEY (thread_id, number)
  ) STRICT;

  CREATE TABLE pull_links (
    thread_id TEXT PRIMARY KEY REFERENCES threads,
    url TEXT NOT NULL,
    remote TEXT,
    branch TEXT
  ) STRICT;

  CREATE TABLE search_progress (thread_id TEXT PRIMARY KEY REFERENCES threads, seq INTEGER NOT NULL) STRICT;
  CREATE TABLE search_items (
    id INTEGER PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES threads,
    item INTEGER NOT NULL,
    role TEXT NOT NULL,
    UNIQUE (thread_id, item)
  ) STRICT;
  CREATE VIRTUAL TABLE search_text USING fts5(text, tokenize = 'unicode61 remove_diacritics 2');

  CREATE TABLE turn_usage (
    id INTEGER PRIMARY KEY,
    thread_id TEXT NOT NULL REFERENCES threads,
    conversation TEXT NOT NULL,
    at INTEGER NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    peak_context INTEGER,
    cost REAL,
    cost_total REAL,
    currency TEXT
  ) STRICT;
  CREATE INDEX usage_by_thread ON turn_usage (thread_id);
  CREATE INDEX usage_by_time ON turn_usage (at);`,

  /* 8: the capabilities that the user has agreed to, as JSON */ `
  ALTER TABLE plugins ADD COLUMN granted TEXT NOT NULL DEFAULT 'null';`,

  /* 9: plugins' agents and synced tasks */ `
  ALTER TABLE threads ADD COLUMN event_seq INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN synced_by TEXT;`,

  /* 10: what a plugin's update can go back to, as JSON */ `
  ALTER TABLE plugins ADD COLUMN history TEXT NOT NULL
    DEFAULT '{"previous":null,"snapshot":null,"unproven":[],"failedVersion":null}';`,

  /* 11: a transcript item becomes one row. Its pieces are joined as JSON, since one may end in half a character */ `
  CREATE TEMP TABLE joined AS
    SELECT thread_id, item, max(seq) AS seq, min(at) AS at,
      max(seq) FILTER (WHERE change ->> 'type' = 'set') AS set_seq
    FROM transcript GROUP BY thread_id, item HAVING count(*) > 1;
  CREATE TEMP TABLE compacted AS
    SELECT joined.thread_id, joined.seq, joined.item, joined.at, iif(joined.seq = set_seq, whole.change,
      json_set(whole.change, '$.body.text', json('"' || (
        SELECT group_concat(substr(text, 2, length(text) - 2), '' ORDER BY seq) FROM (
          SELECT seq, coalesce(change -> '$.text', change -> '$.body.text') AS text
          FROM transcript AS piece INDEXED BY transcript_items
          WHERE piece.thread_id = joined.thread_id AND piece.item = joined.item AND piece.seq >= set_seq
        )) || '"')))
    FROM joined JOIN transcript AS whole ON whole.thread_id = joined.thread_id AND whole.seq = set_seq;
  DELETE FROM transcript WHERE (thread_id, item) IN (SELECT thread_id, item FROM compacted);
  INSERT INTO transcript SELECT * FROM compacted;
  DROP TABLE joined;
  DROP TABLE compacted;`,

  /* 12: turns, requests and events */ `
  CREATE TABLE turns (
    thread_id TEXT NOT NULL REFERENCES threads,
    number INTEGER NOT NULL,
    cause TEXT NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT,
    first_item INTEGER NOT NULL,
    message_item INTEGER,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    PRIMARY KEY (thread_id, number)
  ) STRICT;
  CREATE UNIQUE INDEX current_turns ON turns (thread_id) WHERE state != 'ended';

  INSERT INTO turns (thread_id, number, cause, state, first_item, message_item, started_at, ended_at)
    SELECT thread_id, number, iif(item IS NULL, 'agent', 'message'), 'ended', coalesce(item, 1 + coalesce(
      (SELECT max(item) FROM transcript WHERE thread_id = checkpoints.thread_id AND at < checkpoints.at), 0
    )), item, at, ended_at
    FROM checkpoints WHERE kind = 'turn' AND tree_after IS NOT NULL;
  INSERT INTO turns (thread_id, number, cause, state, first_item, message_item, started_at)
    SELECT id, 1 + coalesce((SELECT max(number) FROM checkpoints WHERE thread_id = id AND tree_after IS NOT NULL), 0),
      iif(open_turn IS NULL, 'agent', 'message'), 'running',
      coalesce(open_turn, 1 + coalesce((SELECT max(seq) FROM transcript WHERE thread_id = id), 0)), open_turn, updated_at
    FROM threads WHERE open_turn IS NOT NULL OR (activity = 'busy' AND kind != 'acp');
  ALTER TABLE checkpoints DROP COLUMN item;
  CREATE INDEX open_checkpoints ON checkpoints (thread_id) WHERE tree_after IS NULL;
  ALTER TABLE turn_usage ADD COLUMN turn INTEGER;

  ALTER TABLE threads DROP COLUMN open_turn;
  ALTER TABLE threads ADD COLUMN turn TEXT;
  ALTER TABLE threads ADD COLUMN halt TEXT;
  ALTER TABLE threads ADD COLUMN calling INTEGER NOT NULL DEFAULT 0;
  UPDATE threads SET halt = iif(attention = 'error', 'failed', NULL), calling = attention IS 'input';

  CREATE TABLE requests (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    thread_id TEXT NOT NULL REFERENCES threads,
    turn INTEGER NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    item INTEGER NOT NULL,
    options TEXT NOT NULL,
    state TEXT NOT NULL,
    answer TEXT,
    asked_at INTEGER NOT NULL,
    answered_at INTEGER
  ) STRICT;
  CREATE INDEX pending_requests ON requests (thread_id, position) WHERE state = 'pending';

  CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT NOT NULL) STRICT;
  CREATE TABLE event_followers (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT;
  CREATE TABLE due_archives (thread_id TEXT PRIMARY KEY REFERENCES threads) STRICT;`,

  /* 13: agents that outlive the bridge, and their questions, options and titles */ `
  CREATE TABLE kept_agents (
    thread_id TEXT PRIMARY KEY REFERENCES threads,
    process_id TEXT NOT NULL,
    token_hash TEXT NOT NULL,
    heard INTEGER NOT NULL,
    told INTEGER NOT NULL,
    state TEXT NOT NULL
  ) STRICT;
  CREATE TABLE kept_agent_input (
    thread_id TEXT NOT NULL REFERENCES kept_agents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    line TEXT NOT NULL,
    PRIMARY KEY (thread_id, number)
  ) STRICT;

  CREATE TABLE open_items (
    thread_id TEXT NOT NULL REFERENCES threads,
    key TEXT NOT NULL,
    item INTEGER NOT NULL,
    tag TEXT,
    PRIMARY KEY (thread_id, key)
  ) STRICT, WITHOUT ROWID;

  ALTER TABLE requests ADD COLUMN ticket TEXT NOT NULL DEFAULT '';
  ALTER TABLE threads ADD COLUMN options TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE threads ADD COLUMN usage_limit TEXT;
  ALTER TABLE threads ADD COLUMN waits_for_setup INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN named INTEGER NOT NULL DEFAULT 1;
  UPDATE provider_offers SET offer = json_set(offer, '$.options', json('[]'));`,

  /* 14: where a thread stands in its repository, and how its work lands */ `
  ALTER TABLE checkpoints ADD COLUMN extras_before TEXT;
  ALTER TABLE checkpoints ADD COLUMN extras_after TEXT;

  ALTER TABLE threads ADD COLUMN made_branch TEXT;
  UPDATE threads SET made_branch = branch WHERE worktree_root IS NOT NULL AND branch IS NOT reused_branch;
  ALTER TABLE threads DROP COLUMN reused_branch;
  ALTER TABLE threads ADD COLUMN fork_commit TEXT;
  ALTER TABLE threads ADD COLUMN work_commit TEXT;
  ALTER TABLE threads ADD COLUMN pushed_commit TEXT;
  ALTER TABLE threads ADD COLUMN additions INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN deletions INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN landed INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN freed INTEGER NOT NULL DEFAULT 0;

  ALTER TABLE projects ADD COLUMN land_by TEXT NOT NULL DEFAULT 'merge';
  ALTER TABLE pull_links ADD COLUMN merge_by TEXT;
  ALTER TABLE pull_links ADD COLUMN merge_commit TEXT;`,

  /* 15: rewinds and forks, triage, saved prompts and push */ `
  ALTER TABLE turns ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE rewinds (
    thread_id TEXT NOT NULL REFERENCES threads,
    notice INTEGER NOT NULL,
    rewind TEXT NOT NULL,
    PRIMARY KEY (thread_id, notice)
  ) STRICT;
  CREATE INDEX usage_of_turns ON turn_usage (thread_id, turn);

  ALTER TABLE threads ADD COLUMN fork_of TEXT;
  ALTER TABLE threads ADD COLUMN news TEXT NOT NULL DEFAULT '';
  ALTER TABLE threads ADD COLUMN branch_title TEXT;
  ALTER TABLE threads ADD COLUMN changed_files INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN pull TEXT;
  ALTER TABLE threads ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN snoozed_until INTEGER;

  CREATE TABLE saved_prompts (name TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;
  CREATE TABLE push_subscriptions (
    endpoint TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    keys TEXT NOT NULL
  ) STRICT;`,

  /* 16: edits by hand, the last look at the changes, and previews */ `
  ALTER TABLE checkpoints ADD COLUMN hand_edits TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE threads ADD COLUMN looks TEXT;
  ALTER TABLE threads ADD COLUMN preview TEXT;`,

  /* 17: projects of several repositories */ `
  ALTER TABLE projects ADD COLUMN repositories TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE threads ADD COLUMN repositories TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE threads ADD COLUMN checkouts TEXT NOT NULL DEFAULT '{}';

  ALTER TABLE worktree_intents RENAME TO old_intents;
  CREATE TABLE worktree_intents (
    thread_id TEXT NOT NULL,
    project_id TEXT NOT NULL,
    repository TEXT NOT NULL,
    root TEXT NOT NULL,
    new_branch TEXT,
    start_commit TEXT NOT NULL,
    PRIMARY KEY (thread_id, root)
  ) STRICT;
  INSERT INTO worktree_intents SELECT * FROM old_intents;
  DROP TABLE old_intents;

  ALTER TABLE pull_links RENAME TO old_links;
  CREATE TABLE pull_links (
    thread_id TEXT NOT NULL REFERENCES threads,
    url TEXT NOT NULL,
    remote TEXT,
    branch TEXT,
    merge_by TEXT,
    merge_commit TEXT,
    repository TEXT NOT NULL,
    PRIMARY KEY (thread_id, repository)
  ) STRICT;
  INSERT INTO pull_links SELECT *, '' FROM old_links;
  DROP TABLE old_links;`,

  /* 18: checks, the landing queue, attempts and second opinions */ `
  ALTER TABLE projects ADD COLUMN checks_turns INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE threads ADD COLUMN "check" TEXT;
  ALTER TABLE threads ADD COLUMN check_due INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE threads ADD COLUMN fixing TEXT;
  ALTER TABLE threads ADD COLUMN landing TEXT;
  ALTER TABLE threads ADD COLUMN landing_plan TEXT;
  ALTER TABLE threads ADD COLUMN attempt_id TEXT;
  ALTER TABLE turns ADD COLUMN tree TEXT;

  CREATE TABLE checks (
    thread_id TEXT NOT NULL REFERENCES threads,
    tree TEXT NOT NULL,
    command TEXT NOT NULL,
    passed INTEGER NOT NULL,
    output TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    PRIMARY KEY (thread_id, tree)
  ) STRICT;
  CREATE TABLE opinions (thread_id TEXT PRIMARY KEY REFERENCES threads, opinion TEXT NOT NULL) STRICT;`,

  /* 19: what sandboxes are granted */ `
  CREATE TABLE project_grants (project_id TEXT PRIMARY KEY, grants TEXT NOT NULL) STRICT;
  CREATE INDEX sandboxed_threads ON threads (id) WHERE mode = 'sandboxed';
  UPDATE plugins SET history = json_set(history, '$.agreedNeeds', NULL, '$.confinement', NULL);`,

  /* 20: how far each plugin has come */ `
  CREATE TABLE ended_turns (position INTEGER PRIMARY KEY AUTOINCREMENT, turn TEXT NOT NULL) STRICT;
  CREATE TABLE plugin_marks (
    kind TEXT NOT NULL,
    plugin_id TEXT NOT NULL,
    name TEXT NOT NULL,
    value INTEGER NOT NULL,
    PRIMARY KEY (kind, plugin_id, name)
  ) STRICT;`,

  /* 21: environments that are reached through SSH */ `
  CREATE TABLE ssh_environments (
    name TEXT PRIMARY KEY,
    destination TEXT NOT NULL,
    environment_id TEXT NOT NULL UNIQUE,
    version TEXT NOT NULL
  ) STRICT;`,
];
