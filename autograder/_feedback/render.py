"""Fill in a template, so that whatever a student wrote stays text."""

from functools import lru_cache

from jinja2 import (
    Environment,
    MemcachedBytecodeCache,
    PackageLoader,
    StrictUndefined,
    __version__,
)

from autograder._cache import Cache
from autograder._feedback.blocks.stepper import asset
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
TEMPLATES.globals["asset"] = asset
TEMPLATES.filters.update(clip=clip, number=lru_cache(number), plural=lru_cache(plural))
TEMPLATES.filters["signed"] = lambda n: (
    f"+{number(n)}" if n > 0 else number(n).replace("-", "−")
)


def render(template: str, **values: object) -> str:
    return printable(TEMPLATES.get_template(template).render(values))
