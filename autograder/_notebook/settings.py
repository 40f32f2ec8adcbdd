"""The [nbgrader] table of assignment.toml: what nbgrader_config.py would say."""

from typing import Annotated

from msgspec import Meta

from autograder._tables import TomlTable, like

_Text = Annotated[str, Meta(min_length=1)]


class NotebookSettings(TomlTable):
    """Each default is nbgrader's."""

    timeout: Annotated[float, Meta(gt=0, le=1e6), like("30")] = 30
    header: Annotated[str, like('"header.ipynb"')] = ""
    footer: Annotated[str, like('"footer.ipynb"')] = ""
    ignore_stderr: Annotated[str, like('"FutureWarning"')] = ""
    editable: Annotated[tuple[str, ...], like('["helpers.py"]')] = ()
    code_stub: Annotated[str, like('"..."')] = (
        "# YOUR CODE HERE\nraise NotImplementedError()"
    )
    text_stub: Annotated[str, like('"Your answer"')] = "YOUR ANSWER HERE"
    begin_solution: Annotated[_Text, like('"BEGIN SOLUTION"')] = "BEGIN SOLUTION"
    end_solution: Annotated[_Text, like('"END SOLUTION"')] = "END SOLUTION"
    begin_hidden: Annotated[_Text, like('"BEGIN HIDDEN TESTS"')] = "BEGIN HIDDEN TESTS"
    end_hidden: Annotated[_Text, like('"END HIDDEN TESTS"')] = "END HIDDEN TESTS"
    begin_scheme: Annotated[_Text, like('"BEGIN MARK SCHEME"')] = "BEGIN MARK SCHEME"
    end_scheme: Annotated[_Text, like('"END MARK SCHEME"')] = "END MARK SCHEME"
