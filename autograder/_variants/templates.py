"""Fill in a Jinja template with the values of an assignment's parameters."""

import re
from collections.abc import Mapping

import jinja2

from autograder._errors import UserError
from autograder._text import did_you_mean

_JINJA = jinja2.Environment(
    undefined=jinja2.StrictUndefined, keep_trailing_newline=True
)
_TAG_ON_ITS_OWN_LINE = re.compile(r"(?m)^[ \t]*(\{%(?:(?!%\}).)*)%\}[ \t]*\r?\n")


def filled_in(template: str, names: Mapping[str, object], where: object) -> str:
    """The text. A tag that is alone on its line leaves no blank line behind."""
    # The line break moves inside the tag, so that errors keep their line numbers.
    template = _TAG_ON_ITS_OWN_LINE.sub(r"\1\n%}", template)
    try:
        return _JINJA.from_string(template).render(names)
    except jinja2.TemplateSyntaxError as error:
        raise UserError(
            f"{where}, line {error.lineno}: {str(error.message).rstrip('.')}. Put "
            "{% raw %} and {% endraw %} around braces that are only text."
        ) from None
    except jinja2.UndefinedError as error:
        name = str(error).split("'")[1] if "'" in str(error) else ""
        raise UserError(f"{where}: {error}.{did_you_mean(name, names)}") from None
    except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
        raise UserError(f"{where}: {error}.") from None
