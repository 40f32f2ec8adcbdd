"""Judge and draw a chain of nodes, as probes.chain describes it."""

from typing import Any

from autograder import Student

Chain = dict[str, Any]
_MOST_BOXES = 8


def of(items: list[object]) -> Chain:
    """The chain that a list of these items should have."""
    return {"data": items, "loops_to": None, "tail": len(items) - 1 if items else None}


def require(
    student: Student, subject: Any, method: str, wanted: Chain, refused: bool
) -> None:
    try:
        got = student.use("probes").chain(subject)
    except AttributeError:
        summary = (
            f"After {method}, head, tail or a node's next is missing or is not a Node."
        )
        rule = (
            "Each item goes inside a new Node. head, tail and next are Nodes, or None."
        )
        student.fail(summary, rule=rule, at=method)
    if got == wanted:
        return
    rule = ""
    if refused:
        summary = f"A refused {method} changed the list."
    elif got["loops_to"] is not None:
        is_lone = got["loops_to"] == len(got["data"]) - 1
        how = "a node links to itself" if is_lone else "the links go round in a cycle"
        summary, rule = f"After {method}, {how}.", "The last node's next is None."
    elif got["data"] != wanted["data"]:
        summary = f"After {method}, the chain from head holds the wrong items."
    elif not wanted["data"]:
        summary = f"After {method} empties the list, tail is stale: it still points to the old node."
        rule = "When the list becomes empty, head and tail are both None."
    else:
        summary = f"After {method}, tail is not the last node."
        rule = "tail is always the last node of the chain, even when there is only one."
    picture = f"It should be:\n{draw(wanted)}\nYours is:\n{draw(got)}"
    student.fail(summary, rule=rule, at=method, picture=picture)


def draw(chain: Chain) -> str:
    data, tail = chain["data"], chain["tail"]
    boxes = [f"[{item!r}] -> " for item in data[:_MOST_BOXES]]
    end = (
        "None"
        if chain["loops_to"] is None
        else f"back to [{data[chain['loops_to']]!r}]"
    )
    top = "  head -> " + "".join(boxes) + (end if len(data) <= _MOST_BOXES else "...")
    if isinstance(tail, int):
        return f"{top}\n{' ' * (11 + sum(map(len, boxes[:tail])))}^ tail"
    lost = "None" if tail is None else f"[{tail[0]!r}], which is not in the chain"
    return f"{top}\n  tail -> {lost}"
