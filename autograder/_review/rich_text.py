"""Markdown, HTML and mathematics from a notebook, as markup in which nothing can run.

Whatever the libraries make of a student's text, it last passes a list of what is allowed.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_TAGS = """a b blockquote br code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p
pre s span strong sub sup table tbody td tfoot th thead tr u ul
caption center details font mark small summary"""
_MATH_TAGS = """math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
msub msubsup msup mtable mtd mtext mtr munder munderover"""
# No id, class or style: with those, a cell could pose as a part of the app.
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form"},
}
# The start of anything but a well-formed tag of those, as in List<int> or a<b and c>d.
_NO_TAG = re.compile(
    rf"<(?!/?(?:{'|'.join(_TAGS.split())})"
    r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*\s*/?>)""",
    re.IGNORECASE,
)
_MOST_TO_DRAW = 100_000  # characters
_LONGEST_FORMULA = 2_000


def markdown(text: str, pictures: Mapping[str, str]) -> Markup:
    """`pictures` has a data URL for each address that the text may show."""
    if len(text) > _MOST_TO_DRAW:
        return Markup("<pre>{}</pre>").format(text[: 10 * _MOST_TO_DRAW])
    return cleaned(_drawn(text), pictures)


def cleaned(html: str, pictures: Mapping[str, str]) -> Markup:
    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            is_inline = value.startswith("data:image/")
            name = unquote(value).removeprefix("./")
            return value if is_inline else pictures.get(name)
        is_link = attribute == "href"
        return (
            None if is_link and not value.startswith(("http://", "https://")) else value
        )

    return Markup(
        nh3.clean(
            html,
            tags={*_TAGS.split(), *_MATH_TAGS.split()},
            attributes=_ATTRIBUTES,
            attribute_filter=address,
            url_schemes={"http", "https", "data", "attachment"},
            set_tag_attribute_values={"a": {"target": "_blank"}},
        )
    )


def _formula(latex: str, options: Mapping[str, Any]) -> str:
    display = "block" if options.get("display_mode") else "inline"
    try:
        if len(latex) <= _LONGEST_FORMULA:
            return str(convert(latex, display=display))
    except Exception:  # it has an error of its own for each slip in a formula
        pass
    return f"<code>{escape(latex)}</code>"


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, double_inline=True, renderer=_formula)
    .use(amsmath_plugin, renderer=lambda latex: _formula(latex, {"display_mode": True}))
)


def _html_or_text(
    renderer: object, tokens: Sequence[Token], at: int, *_: object
) -> str:
    """A marker must see every word of an answer, so other tags are shown as text."""
    return _NO_TAG.sub("&lt;", tokens[at].content)


_MARKDOWN.add_render_rule("html_inline", _html_or_text)
_MARKDOWN.add_render_rule("html_block", _html_or_text)


@lru_cache(maxsize=512)  # most cells are the same for the whole class
def _drawn(text: str) -> str:
    return str(_MARKDOWN.render(text))
