"""Follow a page of the manual as a reader would."""

import re

from kit import ROOT, grade

_BLOCK = re.compile(r"^(?:(Add to )?`(\S+)`\n\n)?```(\w*)\n(.*?)^```", re.M | re.S)


def blocks(page):
    """Each fenced block: whether it is added to a file, that file, its language and text."""
    return _BLOCK.findall((ROOT / "docs" / page).read_text("utf-8"))


def follow(page, here, given=None):
    """Write its files, run its `sh` blocks, and compare its `text` and `tree` blocks.

    `given` holds the files that the reader gets from elsewhere, such as an LMS.
    """
    printed = ""
    for is_added, name, language, text in blocks(page):
        if name:
            (here / name).parent.mkdir(parents=True, exist_ok=True)
            with (here / name).open("a" if is_added else "w", encoding="utf-8") as file:
                file.write(f"\n\n{text}" if is_added else text)
        elif language == "sh":
            for line in text.splitlines():
                here, printed = _run(line.split(), here)
        elif language == "text":
            assert _plain(text) == _plain(printed)
        elif language == "tree":
            _require_tree(text, here, given or {})
    return here


def _run(words, here):
    match words:
        case ["mkdir", folder]:
            (here / folder).mkdir()
            return here, ""
        case ["cd", folder]:
            return here / folder, ""
        case ["grade", *arguments]:
            done = grade(*arguments, cwd=here, COLUMNS="100")
            assert done.returncode == 0, done.stdout + done.stderr
            return here, done.stdout
    raise AssertionError(f"Cannot run {words}")


def _plain(output):
    """Its words, less what depends on the machine."""
    output = re.sub(r"(?m)^Sandbox: .*|[\d.]+ s\.$", "", output)
    return output.replace("\\", "/").split()


def _require_tree(text, here, given):
    parents = [here.parent]
    for line in text.splitlines():
        depth, name = (len(line) - len(line.lstrip())) // 2, line.strip()
        parents[depth + 1 :] = [parents[depth] / name]
        if name in given:
            parents[-1].write_bytes(given[name])
        assert parents[-1].exists()
