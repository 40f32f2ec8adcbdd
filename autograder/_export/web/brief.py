"""An assignment's brief, as it is shown beside the editor."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_TERMINAL_SECTION = re.compile(r"(?ms)^## In a terminal\s*$.*?(?=^## |\Z)")


def brief_html(
    markdown: str, provided: Mapping[str, bytes], panel: str = "brief"
) -> Markup:
    """Return the HTML, less any section about the terminal. Its ids start with `panel`."""
    parser = MarkdownIt("js-default")  # with tables, and with HTML as mere text
    tokens = parser.parse(_TERMINAL_SECTION.sub("", markdown))
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            token.attrSet("id", _anchor(following.content, panel))
        for inner in token.children or ():
            if attribute := {"link_open": "href", "image": "src"}.get(inner.type):
                _aim(inner, attribute, provided, panel)
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _anchor(heading: str, panel: str) -> str:
    """As GitHub spells it, but apart from the page's own ids."""
    return f"{panel}-" + re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _aim(
    token: Token, attribute: str, provided: Mapping[str, bytes], panel: str
) -> None:
    """No link leaves the page, and a provided file is carried in it."""
    address = str(token.attrs[attribute])
    name = unquote(address).removeprefix("./")
    if address.startswith("#"):
        token.attrSet(attribute, f"#{_anchor(name, panel)}")
    elif name in provided:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        data = base64.b64encode(provided[name]).decode()
        token.attrs |= {attribute: f"data:{kind};base64,{data}", "download": name}
    elif urlsplit(address).scheme:
        token.attrSet("target", "_blank")
    else:  # the hand-out has no such file, so only the words are left
        del token.attrs[attribute]
