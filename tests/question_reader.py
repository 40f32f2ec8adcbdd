"""Answer one question from its printed words alone, on plain Python.

It shares nothing with cardlab, and does not trace. It builds the objects that the facts
describe, and runs a copy of the code with notes put between the statements. So it fails
if an answer is wrong, and also if the facts are not enough to find the answer.

Run it in a folder that has the program, with the question as JSON on standard input.
"""

import ast
import builtins
import collections
import contextlib
import copy
import importlib
import io
import json
import re
import sys
from pathlib import Path

ORDINALS = ["first", "second", "third", "fourth", "fifth"]
CONTAINERS = {"set": set, "frozenset": frozenset, "deque": collections.deque}
CONTAINERS |= {"Counter": collections.Counter, "OrderedDict": collections.OrderedDict}
CONTAINERS["defaultdict"] = lambda items: collections.defaultdict(int, items)


class Reached(BaseException):
    pass


class Provided:
    """Stands for `<StackedDeck>`. The facts say what its methods give."""

    def __getattr__(self, name):
        return lambda *arguments, **named: None


def expression(text):
    return ast.parse(re.sub(r"(?<!['\"])<\w+>", "Provided()", text), mode="eval").body


def find_class(name):
    return next(c for c in classes() if c.__name__ == name)


def classes():
    files = [m for m in sys.modules.values() if hasattr(m, "__file__")]
    here = [m for m in files if Path(m.__file__ or "/").parent == Path.cwd()]
    return [v for m in here for v in vars(m).values() if isinstance(v, type)]


def fields(thing):
    slots = [s for c in type(thing).__mro__ for s in vars(c).get("__slots__", ())]
    names = [*getattr(thing, "__dict__", ()), *slots, *getattr(thing, "_fields", ())]
    return {re.sub(r"^_[A-Z]\w*?(?=__)", "", n): getattr(thing, n) for n in names}


def node_layout():
    """The class, item and link that `A[5] → None` stands for."""
    for kind in sorted(classes(), key=lambda c: "node" not in c.__name__.lower()):
        with contextlib.suppress(Exception):
            names = {value: name for name, value in fields(kind("item")).items()}
            return kind.__name__, names["item"], names[None]


class Picture:
    """Lines of facts or of an answer, as expressions."""

    def __init__(self, lines):
        self.variables, self.letters = {}, {}
        for line in lines:
            if re.match(r"[A-Z]\[", line):
                kind, item, link = node_layout()
                parts = line.split(" → ")
                for part, following in zip(parts, parts[1:], strict=False):
                    target = following.partition("[")[0]
                    text = f"{kind}({item}={part[2:-1]}, {link}={target})"
                    self.letters[part[0]] = expression(text)
            elif match := re.match(r"([\w.]+) = (.*)", line):
                is_letter = re.fullmatch("[A-H]", match[1])
                where = self.letters if is_letter else self.variables
                where[match[1]] = expression(match[2])


class Objects:
    """Builds what the facts describe, and compares it with an answer afterwards."""

    def __init__(self, picture):
        self.picture, self.by_letter = picture, {}

    def build(self, node, letter=None):
        match node:
            case ast.Name(name):
                if name not in self.by_letter:
                    self.by_letter[name] = self.build(self.picture.letters[name], name)
                return self.by_letter[name]
            case ast.Attribute(ast.Name(kind), member):
                return find_class(kind)[member]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return getattr(builtins, type(node).__name__.lower())(
                    map(self.build, items)
                )
            case ast.Dict(keys, values):
                return dict(
                    zip(map(self.build, keys), map(self.build, values), strict=True)
                )
            case ast.Call(ast.Name("Provided")):
                return Provided()
            case ast.Call(ast.Name(kind), arguments) if kind in (*CONTAINERS, "range"):
                return CONTAINERS.get(kind, range)(*map(self.build, arguments))
            case ast.Call(ast.Name(name), [], keywords):
                if issubclass(kind := find_class(name), tuple):
                    return kind(*(self.build(each.value) for each in keywords))
                thing = self.by_letter[letter] = object.__new__(kind)
                for each in keywords:
                    prefix = f"_{name.lstrip('_')}" if each.arg.startswith("__") else ""
                    object.__setattr__(thing, prefix + each.arg, self.build(each.value))
                return thing
        return ast.literal_eval(node)

    def require(self, node, actual, letters, seen=()):
        """A letter from the facts must be that very object, and a new one a new object."""
        match node:
            case ast.Name(letter):
                if letter not in self.by_letter:
                    assert all(actual is not old for old in self.by_letter.values())
                assert self.by_letter.setdefault(letter, actual) is actual, letter
                if letter in letters and letter not in seen:
                    self.require(letters[letter], actual, letters, (*seen, letter))
            case ast.List(items) | ast.Tuple(items):
                assert type(actual).__name__ == type(node).__name__.lower(), actual
                for item, each in zip(items, actual, strict=True):
                    self.require(item, each, letters, seen)
            case ast.Dict(keys, values):
                assert list(map(self.build, keys)) == list(actual), actual
                for item, each in zip(values, actual.values(), strict=True):
                    self.require(item, each, letters, seen)
            case ast.Call(ast.Name(kind), [], [_, *_] as keywords):
                assert type(actual).__name__ == kind, actual
                assert fields(actual).keys() <= {each.arg for each in keywords}
                for each in keywords:
                    value = fields(actual).get(
                        each.arg, getattr(actual, each.arg, None)
                    )
                    self.require(each.value, value, letters, seen)
            case _:
                wanted = self.build(node)
                assert type(wanted) is type(actual), actual
                assert wanted == actual or type(actual) is Provided, actual


class Notes:
    """What the changed code calls. It stops the run at the point that is asked about."""

    def __init__(self, stop, results):
        self.stop, self.results = stop, results
        self.counts = collections.Counter()
        self.is_running, self.objects, self.variables = False, None, None

    def note(self, event, line, variables):
        if self.variables is None:
            self.counts[event, line] += 1
            if (event, line, self.counts[event, line]) == self.stop:
                self.variables = dict(variables)
        if self.variables is not None:
            raise Reached

    def result(self, call):
        texts, repeats = self.results[call]
        text = texts[0] if repeats else texts.pop(0)
        if text.startswith("raises "):
            raise getattr(builtins, text.removeprefix("raises "))
        return self.objects.build(expression(text.removeprefix("gives ")))


class WithResults(ast.NodeTransformer):
    """Take each outside call's result from the facts."""

    def __init__(self, calls):
        self.calls = calls

    def visit(self, node):
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if (
            isinstance(node, ast.expr)
            and is_read
            and (text := ast.unparse(node)) in self.calls
        ):
            return expression(
                f"notes_.result({text!r}) if notes_.is_running else {text}"
            )
        return self.generic_visit(node)


def note(event, line):
    return ast.parse(f"notes_.note({event!r}, {line}, locals())").body[0]


def with_notes(statements, removed):
    noted = []
    for each in statements:
        line = each.lineno
        if line == removed:
            each = ast.Pass()
        if not isinstance(each, ast.FunctionDef | ast.ClassDef):
            for part in [
                each,
                *getattr(each, "handlers", ()),
                *getattr(each, "cases", ()),
            ]:
                for block in ("body", "orelse", "finalbody"):
                    if getattr(part, block, None):
                        setattr(part, block, with_notes(getattr(part, block), removed))
        if isinstance(each, ast.For | ast.While):
            each.body = [ast.Try(each.body, [], [], [note("pass", line)])]
            each = ast.Try([each], [], [], [note("loop", line)])
        noted += [note("before", line), each, note("after", line)]
    return noted


def stopping_point(asks, start):
    if match := re.search(r"after line (\d+) has run(?: for the (\w+) time)?", asks):
        return "after", int(match[1]), ORDINALS.index(match[2] or "first") + 1
    if match := re.search(r"end of the (\w+) pass of the loop on line (\d+)", asks):
        return "pass", int(match[2]), ORDINALS.index(match[1]) + 1
    if match := re.search(r"the loop on line (\d+) first ends", asks):
        return "loop", int(match[1]), 1
    if "this pass" in asks:
        return "pass", start, 1
    return ("end", 0, 1) if "at the end?" in asks else None


def outside_results(facts):
    results = {}
    for fact in facts:
        match = re.fullmatch(r"(.*?) ((?:gives|raises) .*?)( each time)?", fact)
        if match and not re.match(r"[\w.]+ = |The user types", fact):
            results[match[1]] = match[2].split(", then "), bool(match[3])
    return results


def number_in(pattern, text):
    match = re.search(pattern, text)
    return int(match[1]) if match else 0


def place_of(tree, situation, start):
    """The function or module that the question starts in, and the block that has it."""
    called = re.search(r"`([\w.]+)` is called", situation)
    found = [(tree, None)]
    for parent in ast.walk(tree):
        for node in (
            getattr(parent, "body", []) if not isinstance(parent, ast.expr) else []
        ):
            if isinstance(node, ast.FunctionDef):
                owner = f"{parent.name}." if isinstance(parent, ast.ClassDef) else ""
                is_named = called and called[1] == owner + node.name
                if is_named or node.lineno < start <= node.end_lineno:
                    found.append((node, parent if owner else tree))
    return found


def prepare(question, picture, results):
    """Rewrite the files. Return a function that runs the code which is asked about."""
    file, situation = question["code"][0]["file"], question["situation"]
    start = number_in(r"loop on line (\d+) begins", situation)
    trees = {}
    for path in Path().glob("*.py"):
        with contextlib.suppress(SyntaxError):  # the question is about another file
            trees[path.name] = ast.parse(path.read_bytes())
    for tree in trees.values():
        WithResults(results).visit(tree)
    tree, shown = trees[file], question["code"][0]["lines"][-1][0]
    places = place_of(tree, situation, start)
    scope, parent = [p for p in places if getattr(p[0], "lineno", 0) <= shown][-1]
    body = copy.deepcopy(scope.body)
    if start:
        loops = (
            n for s in body for n in ast.walk(s) if isinstance(n, ast.For | ast.While)
        )
        once = ast.For(
            ast.Name("once_", ast.Store()), expression("[0]"), [], [], lineno=start
        )
        once.body = next(loop for loop in loops if loop.lineno == start).body
        body = [*(s for s in body if isinstance(s, ast.Global)), once]
    body = with_notes(body, number_in(r"line (\d+) were `pass`", situation))
    body = [ast.Try(body, [], [], [note("end", 0)])]
    own = {n.arg for n in ast.walk(scope) if isinstance(n, ast.arg)}
    own |= {
        n.id
        for n in ast.walk(scope)
        if isinstance(getattr(n, "ctx", 0), ast.Store) and isinstance(n, ast.Name)
    }
    own -= {
        name for n in ast.walk(scope) if isinstance(n, ast.Global) for name in n.names
    }
    parameters = [name for name in picture.variables if parent and name in own]
    if parent:
        asked = ast.parse(f"def asked_({', '.join(parameters)}): pass").body[0]
        asked.body = body
        parent.body.append(asked)
    # Only the facts may give a variable its value, and the program must not start.
    tree.body = [
        s
        for s in tree.body
        if is_definition(s) and (parent or start or "import" in ast.unparse(s)[:6])
    ]
    for name, each in trees.items():
        Path(name).write_text(ast.unparse(ast.fix_missing_locations(each)), "utf-8")
    module = importlib.import_module(file.removesuffix(".py"))

    def run(values):
        sys.argv = values.pop("sys.argv", sys.argv)
        vars(module).update({n: v for n, v in values.items() if n not in parameters})
        if not parent:
            module.__name__ = "__main__"
            return exec(
                ast.unparse(ast.fix_missing_locations(ast.Module(body, []))),
                vars(module),
            )
        owner = module if parent is tree else getattr(module, parent.name)
        return owner.asked_(*(values[name] for name in parameters))

    return module, run


def is_definition(statement):
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return ast.unparse(statement).lstrip("_")[0].isupper()
    return isinstance(
        statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    )


def import_classes():
    for path in Path().glob("*.py"):
        if re.search(r"(?m)^class ", path.read_text("utf-8")):
            with contextlib.suppress(SyntaxError):  # the question is about another file
                importlib.import_module(path.stem)


def check_series(question):
    import_classes()
    objects = Objects(Picture(question["facts"]))
    ((name, node),) = objects.picture.variables.items()
    thing = objects.build(node)
    for text in re.findall(r"`(.*?)`", question["asks"]):
        call = expression(text)
        getattr(thing, call.func.attr)(*map(objects.build, call.args))
    answer = Picture(question["answer"])
    objects.require(answer.variables[name], thing, answer.letters)


def check(question):
    facts, asks, answer = question["facts"], question["asks"], question["answer"]
    if "These calls" in asks:
        return check_series(question)
    start = number_in(r"loop on line (\d+) begins", question["situation"])
    results = outside_results(facts)
    builtins.notes_ = notes = Notes(stopping_point(asks, start), results)
    named = Picture(f for f in facts if not re.match(r"[A-Z]\[", f))
    module, run = prepare(question, named, results)
    import_classes()
    notes.objects = objects = Objects(Picture(facts))
    values = {name: objects.build(n) for name, n in objects.picture.variables.items()}
    typed = [f.removeprefix("The user types ") for f in facts if "The user types" in f]
    keys = [ast.literal_eval(t) for line in typed for t in line.split(", then ")]
    screen = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True)
    returned = raised = None

    def type_in(prompt=""):
        screen.write(f"{prompt}{keys[0]}\n")
        return keys.pop(0)

    builtins.input, notes.is_running = type_in, True
    try:
        with contextlib.redirect_stdout(screen):
            returned = run(values)
    except BaseException as error:
        raised = error
    if notes.stop:
        assert notes.variables is not None, f"that point is never reached: {raised!r}"
    variables = vars(module) | (notes.variables or {})
    if match := re.match(r"What does `(\w+)\.?(\w*)` hold", asks):
        value = variables[match[1]]
        value = fields(value)[match[2]] if match[2] else value
        objects.require(expression(answer[0]), value, {})
    elif line := number_in(r"How many times has line (\d+)", asks):
        assert notes.counts["before", line] == int(answer[0].split()[0]), notes.counts
    elif asks.startswith("Draw the nodes"):
        picture = Picture(answer)
        for name, node in picture.variables.items():
            objects.require(node, variables[name], picture.letters)
    elif answer[0].startswith("It raises "):
        assert answer[0] == f"It raises {type(raised).__name__}.", raised
    else:
        assert raised is None or type(raised) is SystemExit, repr(raised)
        printed = [
            line
            for line in screen.buffer.getvalue().decode().split("\n")
            if line.strip()
        ]
        if "return or raise" in asks:
            objects.require(
                expression(answer[0].removeprefix("It returns ")), returned, {}
            )
        else:
            assert answer == (printed[-1:] if "last line" in asks else printed), printed


if __name__ == "__main__":
    sys.path[0], sys.dont_write_bytecode = str(Path.cwd()), True
    check(json.load(sys.stdin))
