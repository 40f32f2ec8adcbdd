"""Make the students' copy of a solution that has no markers."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator

import black

_Function = ast.FunctionDef | ast.AsyncFunctionDef
# Other decorators, such as lru_cache, are a way to solve the task.
_DECORATOR = re.compile(
    r"\b(dataclass|property|setter|deleter|(static|class|abstract)method)\b"
)
_SAME_MODULE = re.compile(r"(from \S+ import )(.*)\n\1")
_KINDS_OF_CLASS = ("abc", "enum", "typing")  # other modules' bases are a design
_LONGEST_CONSTANT = 30  # a longer one may be the answer, as a pattern or a table is


def stub_of(solution: str, tests: str, own: Collection[str]) -> str:
    """The interface that the tests name, and no design. Students write the `own` files."""
    tree = ast.parse(solution)
    body = [*_docstring(tree), *_Interface(tree, tests, own).statements()]
    text = ast.unparse(ast.Module(body, [])) or "# Write your program here."
    return black.format_str(text, mode=black.Mode())


class _Interface:
    def __init__(self, tree: ast.Module, tests: str, own: Collection[str]) -> None:
        self._tree, self._tests = tree, tests
        words = set(re.findall(r"\w+", tests)) | {"init"}
        self._named = words | {f"__{word}__" for word in words}  # len(x) names __len__
        self._imports = {"auto": "from enum import auto"} | {
            name: line
            for name, module, line in _imports(tree)
            if name in words or f"{module}.py" not in own  # or its stub may lack it
        }
        self._constants = {
            name: value
            for name, value in _assignments(tree)
            if not name.startswith("_")
            and re.fullmatch(r"-?[\d.]+|'.*'|True|False|None", ast.unparse(value))
            and len(ast.unparse(value)) <= _LONGEST_CONSTANT
        }
        self._defined: set[str] = set()  # by the stub so far

    def statements(self) -> list[ast.stmt]:
        body = [*self._values(self._tree, "None"), *self._definitions(self._tree)]
        used = set().union(*map(_names_in, body)) - self._defined
        lines = sorted({self._imports[name] for name in used & self._imports.keys()})
        text = "\n".join(lines)
        while (joined := _SAME_MODULE.sub(r"\1\2, ", text)) != text:
            text = joined
        return [*ast.parse(text).body, *body, *filter(self._starts_it, self._tree.body)]

    def _starts_it(self, statement: ast.stmt) -> bool:
        """A main block that only calls a function of the stub."""
        block = re.fullmatch(
            r"if __name__ == '__main__':\s+(\w+)\(\)", ast.unparse(statement)
        )
        return bool(block and block[1] in self._defined)

    def _values(self, scope: ast.Module | ast.ClassDef, blank: str) -> list[ast.stmt]:
        names = [
            name
            for name in dict(_assignments(scope))
            if re.search(rf"(\.|import .*\b){name}\b", self._tests)
        ]
        if scope is self._tree:
            self._defined.update(names)
        return ast.parse("".join(f"{name} = {blank}\n" for name in names)).body

    def _definitions(self, scope: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
        for node in scope.body:
            if isinstance(node, _Function | ast.ClassDef) and node.name in self._named:
                node.decorator_list = [
                    d for d in node.decorator_list if _DECORATOR.search(ast.unparse(d))
                ]
                if isinstance(node, ast.ClassDef):
                    self._empty_class(node)
                else:
                    self._empty_function(node)
                if scope is self._tree:
                    self._defined.add(node.name)
                yield node

    def _empty_class(self, node: ast.ClassDef) -> None:
        node.bases, node.keywords = list(filter(self._is_plain_base, node.bases)), []
        kind = " ".join(map(ast.unparse, [*node.decorator_list, *node.bases]))
        if re.search(r"\b(dataclass|NamedTuple|TypedDict)\b", kind):
            members = list(self._fields(node))
        elif re.search(r"(Enum|Flag)\b", kind):  # any member may be a default
            lines = (f"{name} = auto()\n" for name, _ in _assignments(node))
            members = ast.parse("".join(s for s in lines if s[0] != "_")).body
        else:
            members = self._values(node, "None")
        body = [*_docstring(node), *members, *self._definitions(node)]
        node.body = body or [ast.Pass()]

    def _fields(self, node: ast.ClassDef) -> Iterator[ast.stmt]:
        """Those that a caller can give, or that the tests read."""
        for each in node.body:
            if isinstance(each, ast.AnnAssign):
                name, line = ast.unparse(each.target), ast.unparse(each)
                is_inner = each.value and re.search(r"^_|init=False|ClassVar", line)
                if name in self._named or not is_inner:
                    each.annotation = self._known(each.annotation) or ast.Name("object")
                    each.value = each.value and self._default(each.value)
                    yield each

    def _empty_function(self, node: _Function) -> None:
        arguments = node.args
        for each in ast.walk(arguments):
            if isinstance(each, ast.arg):
                each.annotation = self._known(each.annotation)
        node.returns = self._known(node.returns)
        arguments.defaults = [self._default(d) for d in arguments.defaults]
        arguments.kw_defaults = [d and self._default(d) for d in arguments.kw_defaults]
        node.body = [*_docstring(node), ast.Raise(ast.Name("NotImplementedError"))]

    def _default(self, node: ast.expr) -> ast.expr:
        """As written, or its constant's value, or else ... for the student to fill in."""
        constant = self._constants.get(ast.unparse(node))
        return self._known(node) or constant or ast.Constant(...)

    def _is_plain_base(self, base: ast.expr) -> bool:
        lines = (self._imports[n] for n in _names_in(base) & self._imports.keys())
        modules = {line.split()[1] for line in lines}
        return bool(self._known(base)) and modules <= set(_KINDS_OF_CLASS)

    def _known(self, node: ast.expr | None) -> ast.expr | None:
        """The expression, if it holds no code and needs nothing that the stub lacks."""
        if node is None:
            return None
        known = {*self._defined, *self._imports, *vars(builtins)}
        parts = ast.walk(node)
        is_code = any(isinstance(n, ast.Lambda | ast.comprehension) for n in parts)
        return node if _names_in(node) <= known and not is_code else None


def _docstring(node: ast.Module | ast.ClassDef | _Function) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _assignments(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    for node in scope.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from ((t.id, node.value) for t in targets if isinstance(t, ast.Name))


def _imports(tree: ast.Module) -> Iterator[tuple[str, str, str]]:
    """Each imported name, its module, and a line that imports it alone."""
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = getattr(node, "module", None)
            for alias in node.names:
                start = f"from {origin} import" if origin else "import"
                line = f"{start} {ast.unparse(alias)}"
                name = alias.asname or alias.name.partition(".")[0]
                yield name, origin or alias.name, line
