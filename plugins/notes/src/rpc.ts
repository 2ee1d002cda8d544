export interface Note {
  id: string;
  text: string;
  author: "user" | "agent";
  at: number;
}

export const NOTE_CHARACTERS = 4000;

export interface NotesRpc {
  methods: {
    list: { input: { threadId: string }; output: { notes: Note[]; canWrite: boolean } };
    add: { input: { threadId: string; text: string }; output: Note };
    remove: { input: { threadId: string; id: string }; output: null };
  };
  channels: {
    changed: { threadId: string };
  };
}
