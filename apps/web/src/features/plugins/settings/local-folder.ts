import { isArchiveName, UNPACKAGED_NAMES } from "@trestle/protocol/plugin";

/** More than any format allows. It only keeps a wrong drop, of a home folder say, from being read to its end. */
const MOST_FILES = 20_000;

/** A folder on the browser's machine, without what no package holds. A `.tgz` travels as a folder of one file. */
export interface LocalFolder {
  name: string;
  files: { path: string; file: File }[];
}

/** From a file input with `webkitdirectory`, where each path begins with the folder's own name. */
export function chosenFolder(list: FileList): LocalFolder {
  const files = [...list].flatMap((file) => {
    const parts = file.webkitRelativePath.split("/").slice(1);
    return parts.some((part) => UNPACKAGED_NAMES.includes(part)) ? [] : { path: parts.join("/"), file };
  });
  return checked({ name: list[0]?.webkitRelativePath.split("/")[0] ?? "The folder", files });
}

export function chosenArchive(file: File): LocalFolder {
  if (isArchiveName(file.name)) return { name: file.name, files: [{ path: file.name, file }] };
  throw new Error(`${file.name} is not a .tgz. Unpack it, and choose the folder with the manifest.`);
}

/** Call it during the drop event, since the browser withdraws the items afterwards. */
export async function droppedFolder({ items }: DataTransfer): Promise<LocalFolder> {
  const [root, ...others] = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (root && isFile(root) && isArchiveName(root.name) && others.length === 0)
    return chosenArchive(await new Promise(root.file.bind(root)));
  if (!root || !isFolder(root) || others.length > 0)
    throw new Error("Drop one folder, the one that holds the plugin's manifest, or one .tgz.");
  const folder: LocalFolder = { name: root.name, files: [] };
  const queue: FileSystemEntry[] = await entriesOf(root);
  for (const entry of queue) {
    const path = entry.fullPath.slice(root.fullPath.length + 1);
    if (isFolder(entry)) for (const child of await entriesOf(entry)) queue.push(child);
    else if (isFile(entry)) folder.files.push({ path, file: await new Promise(entry.file.bind(entry)) });
    checked(folder);
  }
  return folder;
}

const isFolder = (entry: FileSystemEntry): entry is FileSystemDirectoryEntry => entry.isDirectory;
const isFile = (entry: FileSystemEntry): entry is FileSystemFileEntry => entry.isFile;

/** A reader gives about a hundred entries at a time. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  while (true) {
    const more = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (more.length === 0) return entries.filter(({ name }) => !UNPACKAGED_NAMES.includes(name));
    entries.push(...more);
  }
}

function checked(folder: LocalFolder): LocalFolder {
  if (folder.files.length <= MOST_FILES) return folder;
  throw new Error(`${folder.name} has far too many files for a plugin. Choose the one with the manifest.`);
}
