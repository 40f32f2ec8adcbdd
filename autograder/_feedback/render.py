"""Fill in a template, so that whatever a student wrote stays text."""

from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder._text import clip, number, plural, printable

_TEMPLATES = Environment(
    loader=PackageLoader("autograder._feedback"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(clip=clip, number=lru_cache(number), plural=lru_cache(plural))
_TEMPLATES.filters["signed"] = lambda n: "+" * (n > 0) + number(n).replace("-", "−")


def render(template: str, **values: object) -> str:
    return printable(_TEMPLATES.get_template(template).render(values))
