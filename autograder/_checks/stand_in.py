"""A stand-in for an object that lives in the sandbox."""

from collections.abc import Callable, Iterator
from typing import Any

_CALLABLES = ("function", "method", "type", "builtin_function_or_method", "ABCMeta")


class StandIn:
    """Each use becomes a line of Python, which is run there and noted in the session.

    A stand-in equals only itself, so the student's own __eq__ has no say in a check.
    """

    def __init__(
        self, run: Callable[..., Any], source: str, kind: str, methods: frozenset[str]
    ) -> None:
        vars(self).update(_run=run, _source=source, _kind=kind, _methods=methods)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_pytest")):  # pytest's own probing
            raise AttributeError(name)
        source = f"{self._source}.{name}"
        if name in self._methods:
            return StandIn(self._run, source, "method", frozenset())
        return self._run(source, lookup=True)

    def __setattr__(self, name: str, value: object) -> None:
        self._run(f"{self._source}.{name} = {source_of(value)}")

    def __call__(self, *args: object, **kwargs: object) -> Any:
        words = [source_of(value) for value in args]
        words += [f"{name}={source_of(value)}" for name, value in kwargs.items()]
        return self._run(f"{self._source}({', '.join(words)})")

    def __getitem__(self, key: object) -> Any:
        return self._run(f"{self._source}[{source_of(key)}]")

    def __setitem__(self, key: object, value: object) -> None:
        self._run(f"{self._source}[{source_of(key)}] = {source_of(value)}")

    def __contains__(self, item: object) -> bool:
        return bool(self._run(f"{source_of(item)} in {self._source}"))

    def __iter__(self) -> Iterator[Any]:
        items = self._run(f"[item for item in {self._source}]")
        return iter(items if isinstance(items, list) else [items])

    def __len__(self) -> int:
        length = self._run(f"len({self._source})")
        return length if isinstance(length, int) and 0 < length < 2**31 else 0

    def __bool__(self) -> bool:
        return self._run(f"bool({self._source})") is True

    def __str__(self) -> str:
        return str(self._run(f"str({self._source})"))

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


def is_callable(stand_in: StandIn) -> bool:
    return stand_in._kind in _CALLABLES


def source_of(value: object) -> str:
    """The Python that gives this value inside the sandbox."""
    if isinstance(value, StandIn):
        return str(value._source)
    if isinstance(value, dict):
        pairs = (f"{source_of(key)}: {source_of(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(source_of, value))
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if value is None or isinstance(value, int | float | str | bytes | set | range):
        return repr(value)
    raise TypeError(f"only plain values can be passed to student code, not {value!r}")
