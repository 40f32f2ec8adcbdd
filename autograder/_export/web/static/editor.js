// A CodeMirror for one file, in which some lines can be marked.
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory, undo } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  defaultHighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";

const isReplacement = Annotation.define();
const setMark = StateEffect.define();
const mark = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((each) => each.is(setMark))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

function reportTyping({ docChanged, transactions, changes, startState }, onTyping) {
  if (!docChanged || transactions.some((each) => each.annotation(isReplacement))) return;
  let removed = 0;
  changes.iterChangedRanges((from, to) => {
    removed += to - from;
  });
  onTyping(startState.doc.toString(), removed);
}

export class Editor {
  // onTyping gets the text before an edit, and how many characters went. Without it, the file is read-only.
  constructor(parent, name, doc, onTyping) {
    const extensions = [
      [lineNumbers(), highlightActiveLineGutter(), highlightSpecialChars(), EditorView.lineWrapping],
      [history(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
      [name.endsWith(".py") ? python() : [], syntaxHighlighting(defaultHighlightStyle), mark],
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
      EditorState.readOnly.of(!onTyping),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => reportTyping(update, onTyping)),
    ];
    this.view = new EditorView({ parent, doc, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  // As one edit, which Ctrl+Z undoes.
  set text(insert) {
    if (insert === this.text) return;
    const { doc, selection } = this.view.state;
    const text = this.view.state.toText(insert);
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: Math.min(selection.main.head, text.length) },
      annotations: [isolateHistory.of("full"), isReplacement.of(true)],
    });
  }

  undo() {
    undo(this.view);
    this.view.focus();
  }

  #line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  // Line 0 clears the mark.
  markLines(first, last = first) {
    const marks = [];
    for (let number = first; first && number <= last; number++)
      marks.push(Decoration.line({ class: "to-fix" }).range(this.#line(number).from));
    this.view.dispatch({ effects: setMark.of(Decoration.set(marks)) });
  }

  goTo(number) {
    const line = this.#line(number);
    const anchor = line.to - line.text.trimStart().length;
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  }
}
