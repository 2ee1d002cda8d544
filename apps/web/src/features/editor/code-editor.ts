import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  indentWithTab,
  redo,
  undo,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { diff, unifiedMergeView } from "@codemirror/merge";
import {
  gotoLine,
  highlightSelectionMatches,
  openSearchPanel,
  search,
  searchKeymap,
} from "@codemirror/search";
import {
  Annotation,
  Compartment,
  EditorState,
  type Extension,
  type StateEffect,
  Transaction,
} from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { editorLook } from "./editor-look.ts";

/** What an editor leaves behind when its tab is left: the text, its history, the selection and the place. */
export interface EditorMemory {
  state: unknown;
  scroll: StateEffect<unknown>;
}

interface Options {
  path: string;
  text: string;
  memory: EditorMemory | undefined;
  onType(text: string): void;
  onSelect(hasSelection: boolean): void;
}

const KEPT_FIELDS = { history: historyField };
const DIFF_LIMITS = { scanLimit: 2000, timeout: 200 };
/** These stay the app's. */
const LEFT_KEYS = ["Mod-i", "Shift-Mod-k"];

const fromOutside = Annotation.define<true>();

/** A tab, or the narrowest run of spaces that begins a line. */
function indentationOf(text: string): string {
  const found = text.slice(0, 20_000).match(/^(\t| {2,})(?=[^\s*])/gm) ?? [];
  return found.sort((a, b) => a.length - b.length)[0] ?? "  ";
}

/** CodeMirror, as a window onto text that is kept elsewhere. */
export class CodeEditor {
  private readonly view: EditorView;
  private readonly parts = {
    language: new Compartment(),
    access: new Compartment(),
    comparison: new Compartment(),
  };
  private shown: string;
  private isDestroyed = false;

  constructor(parent: HTMLElement, options: Options) {
    const { path, text, memory } = options;
    const extensions = this.extensionsFor(options);
    const state = memory
      ? EditorState.fromJSON(memory.state, { extensions }, KEPT_FIELDS)
      : EditorState.create({ doc: text, extensions });
    this.view = new EditorView({ parent, state, scrollTo: memory?.scroll });
    this.shown = state.doc.toString();
    // Plain text is still right if the grammar never arrives.
    LanguageDescription.matchFilename(languages, path.replace(/.*\//, ""))
      ?.load()
      .then(
        (support) => this.isDestroyed || this.set("language", support),
        () => {},
      );
  }

  /** Changes only what differs, so the cursor stays with its text. Undo does not take it back. */
  setText(text: string): void {
    if (text === this.shown) return;
    const changes = diff(this.shown, text, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    this.view.dispatch({ changes, annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)] });
  }

  setReadOnly(readOnly: boolean): void {
    // On a phone, no keyboard opens for it.
    const noKeyboard = EditorView.contentAttributes.of({ inputmode: "none" });
    this.set("access", readOnly ? [EditorState.readOnly.of(true), noKeyboard] : []);
  }

  /** Draws another version's lines among its own, where the two differ. */
  compareWith(original: string | undefined): void {
    // Its state holds the last original until it is taken out.
    this.set("comparison", []);
    if (original === undefined) return;
    this.set(
      "comparison",
      unifiedMergeView({
        original: this.view.state.toText(original),
        mergeControls: false,
        gutter: false,
        collapseUnchanged: {},
      }),
    );
  }

  goTo(line: number): void {
    const { doc } = this.view.state;
    const anchor = doc.line(Math.max(1, Math.min(line, doc.lines))).from;
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }

  takeSelection(): { text: string; first: number; last: number } {
    const { state } = this.view;
    const { from, to, head } = state.selection.main;
    this.view.dispatch({ selection: { anchor: head } });
    return {
      text: state.sliceDoc(from, to),
      first: state.doc.lineAt(from).number,
      last: state.doc.lineAt(Math.max(from, to - 1)).number,
    };
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
  }

  openFind(): void {
    openSearchPanel(this.view);
  }

  askForLine(): void {
    gotoLine(this.view);
  }

  focus(): void {
    this.view.focus();
  }

  destroy(): EditorMemory {
    const memory = { state: this.view.state.toJSON(KEPT_FIELDS), scroll: this.view.scrollSnapshot() };
    this.isDestroyed = true;
    this.view.destroy();
    return memory;
  }

  private set(part: keyof CodeEditor["parts"], extension: Extension): void {
    this.view.dispatch({ effects: this.parts[part].reconfigure(extension) });
  }

  private extensionsFor({ path, text, onType, onSelect }: Options): Extension {
    return [
      Object.values(this.parts).map((part) => part.of([])),
      // A lone carriage return is a part of its line, and is saved as it was.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r\n?/g, "\n")),
      EditorState.allowMultipleSelections.of(true),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" }),
      EditorView.lineWrapping,
      indentUnit.of(indentationOf(text)),
      [
        lineNumbers(),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        drawSelection(),
      ],
      [history(), indentOnInput(), bracketMatching(), search({ top: true }), highlightSelectionMatches()],
      keymap.of([
        { key: "Ctrl-g", run: gotoLine, preventDefault: true },
        ...defaultKeymap.filter(({ key = "" }) => !LEFT_KEYS.includes(key)),
        ...searchKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      editorLook,
      EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
        if (docChanged) this.shown = state.doc.toString();
        if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) onType(this.shown);
        if (docChanged || selectionSet) onSelect(!state.selection.main.empty);
      }),
    ];
  }
}
