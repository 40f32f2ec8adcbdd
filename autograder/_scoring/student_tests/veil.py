"""Put a version of the solution in a folder, so that tests can use it but not read it.

Each of its files is replaced by one line, which is the same for every version. The real
text comes in a bundle, which a pytest plugin compiles and deletes before any test loads.
"""

import json
from collections.abc import Mapping

PLUGIN = "_cardlab_veil"
_BUNDLE = f"{PLUGIN}.json"
_PLUGIN_SOURCE = f"""
import builtins, json, os

with open({_BUNDLE!r}, encoding="utf-8") as file:
    compiled = {{
        name: compile(text, name, "exec", dont_inherit=True)
        for name, text in json.load(file).items()
    }}
os.remove({_BUNDLE!r})


def absent(name):
    # Importing one of the student's own helpers must fail only the tests that use it.
    if name.startswith("__"):
        raise AttributeError(name)

    def fail(*arguments, **keywords):
        raise NameError(name)

    return fail


def run(name, variables):
    exec(compiled[name], variables)
    variables.setdefault("__getattr__", absent)


builtins.{PLUGIN} = run
"""


def veiled(sources: Mapping[str, str]) -> dict[str, bytes]:
    """Return the files to put in the folder. pytest must be started with `-p PLUGIN`."""
    files = {name: f"{PLUGIN}({name!r}, globals())\n" for name in sources}
    files |= {f"{PLUGIN}.py": _PLUGIN_SOURCE, _BUNDLE: json.dumps(sources)}
    return {name: text.encode() for name, text in files.items()}
