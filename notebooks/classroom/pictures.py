"""A picture that shows in a notebook or a widget, and the pieces of an SVG one."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape

INK, RED, BLUE = "#1f2933", "#c62828", "#1a5fb4"


@dataclass(frozen=True)
class Picture:
    """An SVG or PNG image, with words for anyone who cannot see it."""

    mime: str
    data: bytes
    description: str

    @property
    def html(self) -> str:
        source = f"data:{self.mime};base64,{b64encode(self.data).decode()}"
        alt = escape(self.description)
        return f'<img src="{source}" alt="{alt}" style="max-width:100%">'

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        if self.mime == "image/png":
            shown = {self.mime: b64encode(self.data).decode()}
        else:
            # JupyterLab hides bare SVG until a notebook is trusted, but shows an <img>.
            shown = {"text/html": self.html}
        return shown | {"text/plain": self.description}


def svg(width: float, height: float, parts: list[str], description: str) -> Picture:
    """Put shapes on a white page, which also reads well in a dark theme."""
    page = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}"'
        f' viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" font-size="20"'
        f' text-anchor="middle" fill="{INK}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )
    return Picture("image/svg+xml", page.encode(), description)


def shape(tag: str, inside: str = "", **attributes: object) -> str:
    """Write one element: `stroke_width=2` becomes `stroke-width="2"`."""
    pairs = (f' {k.replace("_", "-")}="{v}"' for k, v in attributes.items())
    return f"<{tag}{''.join(pairs)}>{inside}</{tag}>"


def text(x: float, y: float, words: str, **attributes: object) -> str:
    """Write words, whatever characters they hold."""
    printable = "".join(c if c.isprintable() else "?" for c in words)
    return shape("text", escape(printable), x=x, y=y, **attributes)
