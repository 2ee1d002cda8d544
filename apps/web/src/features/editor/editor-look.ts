import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const tint = (token: string, percent: number): string =>
  `color-mix(in srgb, var(--${token}) ${percent}%, transparent)`;

const CONTROL = {
  font: "inherit",
  color: "inherit",
  background: "var(--background)",
  border: "1px solid var(--input)",
  borderRadius: "6px",
  height: "24px",
  padding: "0 8px",
};

const frame = EditorView.theme({
  "&": { flex: "1", minWidth: "0", minHeight: "0", color: "var(--app-theme-code-foreground)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.667" },
  ".cm-content": { caretColor: "var(--foreground)", outline: "none" },
  ".cm-cursor": { borderLeftColor: "var(--foreground)" },
  "& .cm-gutters": { background: "var(--background)", color: "var(--muted-foreground)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.5rem", paddingRight: "8px" },
  "& .cm-activeLine, & .cm-activeLineGutter": { background: tint("foreground", 4) },
  "& .cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: tint("ring", 28),
  },
  "& .cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: tint("ring", 14) },
  "& .cm-searchMatch": { background: "var(--app-theme-search-match-background)" },
  "& .cm-searchMatch-selected": { background: "var(--app-theme-search-match-active-background)" },
  "& .cm-panels": { background: "var(--muted)", color: "inherit", zIndex: "1" },
  "& .cm-panels-top": { borderBottom: "1px solid var(--border)" },
  "& .cm-panels-bottom": { borderTop: "1px solid var(--border)" },
  "& .cm-panel.cm-search, & .cm-dialog": { padding: "4px 24px 4px 8px" },
  "& .cm-panel.cm-search label, & .cm-dialog label": {
    fontSize: "inherit",
    display: "inline-flex",
    alignItems: "center",
    gap: "4px",
  },
  "& .cm-panel.cm-search [name=close], & .cm-dialog-close": { top: "6px", right: "8px", fontSize: "16px" },
  "& .cm-textfield, & .cm-button": CONTROL,
  "& .cm-search > *": { verticalAlign: "middle" },
  "& .cm-button:active": { backgroundImage: "none" },
  "& .cm-deletedChunk": { background: tint("destructive", 12) },
  "&.cm-merge-b .cm-changedLine": { background: tint("success", 12) },
  "&.cm-merge-b .cm-changedText": { background: tint("success", 22) },
  "& .cm-deletedChunk .cm-deletedText, &.cm-merge-b .cm-deletedText": { background: tint("destructive", 22) },
  "& .cm-changedText, & .cm-changedText *, & .cm-deletedText": { color: "var(--foreground)" },
  "& .cm-collapsedLines": { background: tint("info", 6), color: "var(--muted-foreground)" },
});

/** The colours that code has in a diff and in the timeline. */
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.meta], color: "var(--syntax-keyword)" },
  { tag: [tags.string, tags.regexp, tags.inserted], color: "var(--success-foreground)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.typeName], color: "var(--warning-foreground)" },
  {
    tag: [
      tags.function(tags.variableName),
      tags.definition(tags.propertyName),
      tags.attributeName,
      tags.className,
      tags.link,
    ],
    color: "var(--info-foreground)",
  },
  { tag: tags.heading, color: "var(--info-foreground)", fontWeight: "600" },
  { tag: [tags.comment, tags.quote], color: "var(--muted-foreground)" },
  { tag: [tags.deleted, tags.invalid], color: "var(--destructive-foreground)" },
]);

const WORDS = {
  next: "Next",
  previous: "Previous",
  all: "All",
  "match case": "Case",
  regexp: "Regex",
  "by word": "Word",
  replace: "Replace",
  "replace all": "Replace all",
  go: "Go",
};

/** Every colour is one of the app's tokens, so the editor follows the theme by itself. */
export const editorLook: Extension = [frame, syntaxHighlighting(colours), EditorState.phrases.of(WORDS)];
