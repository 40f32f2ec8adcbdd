"""Pictures with buttons and menus, which are saved as still pictures."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets  # type: ignore[import-untyped]

from .pictures import RED, Picture
from .problems import explain


class Panel:
    """A row of controls above a picture that `redraw` brings up to date."""

    def __init__(self, draw: Callable[[], Picture], controls: Sequence[Any]) -> None:
        self._draw = draw
        self.controls = list(controls)
        self.picture = draw()
        self.view = widgets.HTML(self.picture.html)
        self._box = widgets.VBox([widgets.HBox(self.controls), self.view])

    def redraw(self, _change: object = None) -> None:
        try:
            self.picture = self._draw()
            self.view.value = self.picture.html
        except Exception as error:  # Jupyter would only log it, out of sight.
            message = escape(explain(error) or f"{type(error).__name__}: {error}")
            self.view.value = f'<p style="color:{RED}">{message}</p>'

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {**self._box._repr_mimebundle_(), **self.picture._repr_mimebundle_()}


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
