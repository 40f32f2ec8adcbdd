"""Fill in a template, so that whatever a student wrote stays text."""

from collections.abc import Callable
from functools import lru_cache

from jinja2 import (
    Environment,
    MemcachedBytecodeCache,
    PackageLoader,
    StrictUndefined,
    __version__,
)
from markupsafe import Markup

from autograder._cache import Cache
from autograder._text import clip, number, plural, printable

TEMPLATES = Environment(
    loader=PackageLoader("autograder._feedback"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    # Compiling the templates takes longer than filling them in for a small class.
    bytecode_cache=MemcachedBytecodeCache(Cache(), prefix=f"jinja {__version__} "),
)
TEMPLATES.filters.update(clip=clip, number=lru_cache(number), plural=lru_cache(plural))
TEMPLATES.filters["signed"] = lambda n: "+" * (n > 0) + number(n).replace("-", "−")


def render(template: str, **values: object) -> str:
    return printable(TEMPLATES.get_template(template).render(values))


def macro(template: str, name: str) -> Callable[..., Markup]:
    found: Callable[..., Markup] = getattr(
        TEMPLATES.get_template(template).module, name
    )
    return found
