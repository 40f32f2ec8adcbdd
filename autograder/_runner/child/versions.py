"""Tell whether an exception comes of code that was written for a newer Python."""

import ast
import re

Version = tuple[int, int]
_ANY = (3, 0)
_FREER_F_STRINGS = (3, 12)
_LAZY_ANNOTATIONS = (3, 14)


def python_needed(source: str, line: int, summary: str) -> Version:
    """The oldest Python in which the failure at this line might not happen."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return _for_syntax(source)
    if missing := re.search(r"NameError: name '(\w+)'", summary):
        return _LAZY_ANNOTATIONS if _only_annotates(tree, line, missing[1]) else _ANY
    import vermin

    return max(filter(None, vermin.detect(source) or ()), default=_ANY)


def _for_syntax(source: str) -> Version:
    """Black's parser reads every version, and knows which brought in what."""
    import black

    try:
        tree = black.parsing.lib2to3_parse(source)
    except Exception:
        return _ANY
    versions = black.detect_target_versions(tree)
    needed = (3, min((version.value for version in versions), default=0))
    # Black does not count an f-string's nested quotes or line breaks as a feature.
    for node in tree.pre_order():
        is_f_string = node.type == black.nodes.syms.fstring
        if is_f_string and not _parses(f"({str(node).removeprefix(node.prefix)})"):
            return max(needed, _FREER_F_STRINGS)
    return needed


def _parses(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def _only_annotates(tree: ast.AST, line: int, name: str) -> bool:
    """Whether this line has the name in an annotation, and no other line lacks it."""
    annotations = (
        getattr(node, "annotation", None) or getattr(node, "returns", None)
        for node in ast.walk(tree)
    )
    lazy = {node for each in filter(None, annotations) for node in ast.walk(each)}
    uses = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id == name]
    is_defined = any(getattr(node, "name", "") == name for node in ast.walk(tree))
    return any(use in lazy and use.lineno == line for use in uses) and (
        is_defined or lazy.issuperset(uses)
    )
