"""Draw blocks as HTML, in which whatever a student wrote stays text."""

import json
from collections.abc import Collection, Iterable
from html import escape
from itertools import zip_longest

from autograder._feedback.blocks.kinds import (
    Block,
    Command,
    Heading,
    Items,
    Paragraph,
    Preformatted,
    Progress,
    Session,
    Source,
    Steps,
    Values,
    Words,
)
from autograder._feedback.blocks.stepper import asset, stepper
from autograder._feedback.blocks.text import (
    caret,
    command_text,
    differing_lines,
    progress_lines,
)
from autograder._records import Diff, Place
from autograder._text import clip, printable

_CONTEXT = 4
_UNWRAPPED = 10_000
_TABLE = '<table class="diff"><tr><th>Expected<th>Yours{}</table>'


def as_html(blocks: Iterable[Block]) -> str:
    """For a page that has the styles of blocks.css."""
    return printable("".join(map(_Markup(None).draw, blocks)))


def editor_html(blocks: Iterable[Block], files: Collection[str]) -> str:
    """For the student's editor: places in these files are links, and replays can be run."""
    html = "".join(map(_Markup(files).draw, blocks))
    return printable(f"{html}<style>{asset('blocks.css')}</style>")


class _Markup:
    def __init__(self, editable: Collection[str] | None) -> None:
        self._editable = editable

    def draw(self, block: Block) -> str:
        match block:
            case Heading(text):
                return f"<h2>{escape(text)}</h2>"
            case Paragraph(words, style):
                opening = f'<p class="{style}">' if style else "<p>"
                return f"{opening}{self._words(words)}</p>"
            case Items(items):
                rows = (f"<li>{self._words(item)}</li>" for item in items)
                return f"<ul>{''.join(rows)}</ul>"
            case Preformatted(text):
                return f'<pre class="picture" tabindex="0">{escape(text)}</pre>'
            case Source():
                return _source(block)
            case Session(lines):
                label = "To see it, run python in your folder and type"
                if self._editable is not None:
                    label = "To see it, run these lines:"
                typed = [line[4:] for line in lines if line.startswith(">>> ")]
                return self._replay(label, "\n".join(lines), Command("python", typed))
            case Command():
                return self._replay("To replay it, run", command_text(block), block)
            case Values(expected, actual):
                return _TABLE.format(f"<tr><td>{escape(expected)}<td>{escape(actual)}")
            case Diff():
                return _side_by_side(block)
            case Progress():
                rows = (line[2:] for line in progress_lines(block, _UNWRAPPED))
                return self.draw(Preformatted("\n".join(rows)))
            case Steps(diagnosis, files):
                return stepper(diagnosis, files)

    def _words(self, words: Words) -> str:
        pieces = [words] if isinstance(words, str) else words
        return "".join(
            self._place(piece) if isinstance(piece, Place) else _prose(piece)
            for piece in pieces
        )

    def _place(self, place: Place) -> str:
        text = escape(str(place))
        if not (place.line and place.file in (self._editable or ())):
            return text
        target = f'data-file="{escape(place.file)}" data-line="{place.line}"'
        return f'<a href="#" {target}>{text}</a>'

    def _replay(self, label: str, text: str, run: Command) -> str:
        html = f'<p class="label">{label}</p><pre tabindex="0">{escape(text)}</pre>'
        command, _, files_needed = run.command.partition("\n")
        if self._editable is None or files_needed:  # the page would run it without them
            return html
        return (
            f'{html}<button type="button" data-command="{escape(command)}" '
            f'data-answers="{escape(json.dumps(run.typed))}">Run this here</button>'
        )


def _prose(text: str) -> str:
    pieces = escape(text).split("`")
    if len(pieces) % 2 == 0:  # an odd backtick is the student's, and marks nothing
        return escape(text)
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return "".join(pieces)


def _source(block: Source) -> str:
    items = []
    for at, line in block.lines.items():
        text = escape(clip(line.expandtabs(4), 300))
        if block.column and at == block.marked.start:
            text += f"\n{caret(line, block.column)}"
        items.append(
            f'<li class="here">{text}' if at in block.marked else f"<li>{text}"
        )
    return f'<ol class="code" start="{min(block.lines)}">{"".join(items)}</ol>'


def _side_by_side(diff: Diff) -> str:
    def rows(opening: str, pairs: Iterable[tuple[str, ...]]) -> str:
        cells = ("".join(f"<td>{escape(clip(line))}" for line in p) for p in pairs)
        return "".join(opening + each for each in cells)

    sides = (diff.expected, diff.expected_at), (diff.actual, diff.actual_at)
    before = zip_longest(*(s[:at][::-1][:_CONTEXT] for s, at in sides), fillvalue="")
    ours = diff.expected[diff.expected_at + (0 if diff.is_extra else 1) :]
    theirs = diff.actual[diff.actual_at + (0 if diff.is_missing else 1) :]
    after = zip_longest(ours[:_CONTEXT], theirs[:_CONTEXT], fillvalue="")
    differing = "".join(
        "<td>{}<mark>{}</mark>{}".format(*map(escape, pieces))
        for pieces in differing_lines(diff)
    )
    return _TABLE.format(
        rows("<tr>", [*before][::-1])
        + f'<tr class="here">{differing}'
        + rows('<tr class="soft">', after)
    )
