/// <reference types="vite/client" />
// The addresses of the Latin faces, for a frame that cannot fetch them itself.
import mono400 from "@fontsource/ibm-plex-mono/files/ibm-plex-mono-latin-400-normal.woff2";
import mono500 from "@fontsource/ibm-plex-mono/files/ibm-plex-mono-latin-500-normal.woff2";
import sans from "@fontsource-variable/ibm-plex-sans/files/ibm-plex-sans-latin-wght-normal.woff2";

export const SANS_FILE: string = sans;
export const MONO_FILES: Record<400 | 500, string> = { 400: mono400, 500: mono500 };
