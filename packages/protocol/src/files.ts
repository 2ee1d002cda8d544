export interface FolderEntry {
  name: string;
  folder: boolean;
  ignored: boolean;
}

export interface FolderContent {
  entries: FolderEntry[];
  omitted: number;
}

export interface TextFile {
  kind: "text";
  /** With no byte order mark, and with LF for each CRLF. A save puts both back. */
  text: string;
  /** Differs whenever its bytes do. */
  version: string;
  /** Why it cannot be edited. */
  readOnly: string | null;
}

export type FileContent = { bytes: number } & (
  | TextFile
  | { kind: "image"; url: string }
  | { kind: "binary" }
);

/** A save that names another version than the one on disk writes nothing. `file` is what is there afterwards. */
export interface SaveOutcome {
  saved: boolean;
  file: FileContent | null;
}

export interface MergedText {
  text: string;
  /** The places that both sides changed, which are marked in the text. */
  clashes: number;
  /** The version on disk that it took in. */
  file: FileContent & TextFile;
}
