/** The key of the rules that hold in every project. */
export const EVERYWHERE = "all";

export interface RulesRpc {
  methods: {
    projects: { output: { id: string; name: string }[] };
    read: { input: { projectId: string }; output: string };
    /** `replacing` is the text that was edited. */
    save: { input: { projectId: string; text: string; replacing: string }; output: null };
  };
}
