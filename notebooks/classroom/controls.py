"""Pictures with buttons and menus. A saved notebook keeps just the picture."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets  # type: ignore[import-untyped]
from IPython import display

from .pictures import RED, Picture
from .problems import explain

_outputs: Any = display  # It has no type annotations.

# Once its kernel has gone, a widget is bare text: "model not found". Hide the output
# just above a panel's picture if it has no element in it.
_HIDE_DEAD_CONTROLS = (
    "<style>.jp-OutputArea-child:has(+ * .panel-picture)"
    ":not(:has(.jp-OutputArea-output *)) { display: none }</style>"
)
# While the widget lives, hide the still picture below it. The live one is kept short
# enough to fit on a projector with its controls.
_LIVE_STYLE = (
    "<style>.jp-OutputArea-child:has(.live-picture) + *:has(.panel-picture)"
    " { display: none } .live-picture img { max-height: 52vh }</style>"
)


class Panel:
    """A row of controls above a picture that `redraw` brings up to date.

    The picture is shown twice. A widget can still be redrawn after the page is reloaded,
    and an ordinary output is saved with the notebook.
    """

    def __init__(self, draw: Callable[[], Picture], controls: Sequence[Any]) -> None:
        self._draw = draw
        self.controls = list(controls)
        self.picture = draw()
        self.html = self.picture.html
        self._live = widgets.HTML(self._live_html())
        self._output = _outputs.DisplayHandle()

    def redraw(self, _change: object = None) -> None:
        try:
            self.picture = self._draw()
            self.html = self.picture.html
        except Exception as error:  # Jupyter would only log it, out of sight.
            message = escape(explain(error) or f"{type(error).__name__}: {error}")
            self.html = f'<p style="color:{RED}">{message}</p>'
        self._live.value = self._live_html()
        self._output.update(self._bundle(), raw=True)

    def _ipython_display_(self) -> None:
        both = widgets.VBox([widgets.HBox(self.controls), self._live])
        _outputs.display(both._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        self._output.display(self._bundle(), raw=True)

    def _live_html(self) -> str:
        return f'<div class="live-picture">{self.html}</div>{_LIVE_STYLE}'

    def _bundle(self) -> dict[str, str]:
        html = f'<div class="panel-picture">{self.html}</div>{_HIDE_DEAD_CONTROLS}'
        return {"text/html": html, "text/plain": self.picture.description}


def button(name: str, action: Callable[[], None], style: str = "") -> Any:
    made = widgets.Button(description=name, button_style=style)
    made.on_click(lambda _: action())
    return made


def explore(draw: Callable[..., Picture], **choices: Sequence[object]) -> Panel:
    """Give each argument of `draw` a menu of choices, starting at the first."""
    menus = {
        name: widgets.Dropdown(options=[(repr(v), v) for v in values], description=name)
        for name, values in choices.items()
    }
    panel = Panel(
        lambda: draw(**{name: menu.value for name, menu in menus.items()}),
        list(menus.values()),
    )
    for menu in menus.values():
        menu.observe(panel.redraw, "value")
    return panel


class Slides(Panel):
    """Pictures shown one at a time, with Back and Next."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._pictures = pictures
        self._place = 0
        self.back = button("Back", lambda: self._move(-1))
        self.next = button("Next", lambda: self._move(1), "primary")
        super().__init__(self._current, [self.back, self.next])

    def _move(self, step: int) -> None:
        self._place = max(0, min(self._place + step, len(self._pictures) - 1))
        self.redraw()

    def _current(self) -> Picture:
        self.back.disabled = self._place == 0
        self.next.disabled = self._place == len(self._pictures) - 1
        return self._pictures[self._place]
