"""A stand-in for an object that lives beside the student's code."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

_CALLABLES = ("function", "method", "type", "builtin_function_or_method", "ABCMeta")
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, dict, set, frozenset)}
_OPERATORS = {
    **{
        "add": "+",
        "sub": "-",
        "mul": "*",
        "truediv": "/",
        "floordiv": "//",
        "mod": "%",
    },
    **{"pow": "**", "and": "&", "or": "|", "xor": "^", "matmul": "@"},
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class Channel(Protocol):
    asked_about: set[str]

    def run(self, code: str, *, lookup: bool = False) -> Any: ...

    def source_of(self, value: object) -> str: ...

    def refuse_in_solution(self, message: str) -> None: ...


class StandIn:
    """Each use becomes a line of Python, which is run there and noted in the session."""

    def __init__(
        self, channel: Channel, source: str, kind: str, methods: frozenset[str]
    ) -> None:
        """`methods` also has "__eq__" if it has its own, and "=dict" if it is a dict."""
        vars(self).update(
            _channel=channel, _source=source, _kind=kind, _methods=methods
        )

    def _run(self, code: str, *values: object) -> Any:
        """{0} in the code is this object, and {1} and so on are the values."""
        sources = map(self._channel.source_of, values)
        return self._channel.run(code.format(self._source, *sources))

    def _has(self, method: str) -> bool:
        """This is answered without a step, so the quick pass must be told of it."""
        self._channel.asked_about.add(method)
        return method in self._methods

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that a Counter, say, is an instance of dict."""
        return next((k for n, k in _CONTAINERS.items() if self._has(f"={n}")), StandIn)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_pytest")):  # pytest's own probing
            raise AttributeError(name)
        source = f"{self._source}.{name}"
        if self._has(name):
            return StandIn(self._channel, source, "method", frozenset())
        return self._channel.run(source, lookup=True)

    def __setattr__(self, name: str, value: object) -> None:
        self._run(f"{{0}}.{name} = {{1}}", value)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        source_of = self._channel.source_of
        words = [source_of(value) for value in args]
        words += [f"{name}={source_of(value)}" for name, value in kwargs.items()]
        return self._channel.run(f"{self._source}({', '.join(words)})")

    def __eq__(self, other: object) -> bool:
        """The student's __eq__ has no say against a plain value, which it could fake."""
        if type(other) is StandIn:
            if self is other:
                return True
            has_own = self._has("__eq__") or other._has("__eq__")
            return has_own and self._run("{0} == {1}", other) is True
        if (kind := self.__class__) is not StandIn:
            items = (
                "dict.items({0})"
                if kind is dict
                else f"{kind.__name__}.__iter__({{0}})"
            )
            return bool(self._run(f"{kind.__name__}({items})") == other)
        if "__eq__" in self._methods and other is not None:
            self._channel.refuse_in_solution(
                f"A {self._kind} is compared with a plain value, and its own __eq__ is not "
                'trusted with that. Write: student.run("{} == {}", it, value)'
            )
        return False

    __hash__ = object.__hash__

    def __getitem__(self, key: object) -> Any:
        return self._run("{0}[{1}]", key)

    def __setitem__(self, key: object, value: object) -> None:
        self._run("{0}[{1}] = {2}", key, value)

    def __delitem__(self, key: object) -> None:
        self._run("del {0}[{1}]", key)

    def __contains__(self, item: object) -> bool:
        return bool(self._run("{1} in {0}", item))

    def __instancecheck__(self, thing: object) -> bool:
        return self._run("isinstance({1}, {0})", thing) is True

    def __subclasscheck__(self, kind: object) -> bool:
        return self._run("issubclass({1}, {0})", kind) is True

    def __iter__(self) -> Iterator[Any]:
        items = self._run("[item for item in {0}]")
        return iter(items if type(items) is list else [items])

    def __next__(self) -> Any:
        return self._run("next({0})")

    def __neg__(self) -> Any:
        return self._run("-{0}")

    def __abs__(self) -> Any:
        return self._run("abs({0})")

    def __len__(self) -> int:
        length = self._run("len({0})")
        return length if isinstance(length, int) and 0 < length < 2**31 else 0

    def __bool__(self) -> bool:
        return self._run("bool({0})") is True

    def __str__(self) -> str:
        return str(self._run("str({0})"))

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


def _forwarding(code: str) -> Callable[[StandIn, object], Any]:
    return lambda self, other: self._run(code, other)


for _name, _sign in (_OPERATORS | _COMPARISONS).items():
    setattr(StandIn, f"__{_name}__", _forwarding(f"{{0}} {_sign} {{1}}"))
for _name, _sign in _OPERATORS.items():
    setattr(StandIn, f"__r{_name}__", _forwarding(f"{{1}} {_sign} {{0}}"))


def is_namespace(stand_in: StandIn) -> bool:
    """Whether it is a module, a class or a function, rather than an object with state."""
    return stand_in._kind == "module" or is_callable(stand_in)


def is_callable(stand_in: StandIn) -> bool:
    return stand_in._kind in _CALLABLES
