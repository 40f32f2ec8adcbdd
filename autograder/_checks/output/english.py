"""The little English that helps to tell another wording from another answer.

In any other language these find nothing, and more differences are left to staff.
"""

import re
from collections.abc import Collection

from autograder._checks.output.tokens import tokens

_FILLERS = re.compile(
    "an?|the|is|are|was|were|be|its?|this|thats?|you|your[es]?|i|we|of|to|for|has|have|had"
    "|will|and|t?here|so|as"
)
_NEGATION = re.compile(
    "no[tn]?|never|neither|nobody|nothing|cannot|(ca|is|are|was|do|does|did|wo)nt"
)
# In each group, one alternative excludes the others. The words of one mean the same.
_GROUPS = (
    "win won winner, lose lost loser, tie draw tied",
    "odd, even",
    "true, false",
    "max maximum largest biggest highest greatest, min minimum smallest lowest least",
    "high, low",
    "higher greater larger bigger, lower smaller",
    "more, less fewer",
    "above over, below under",
    "before, after",
    "up, down",
    "left, right",
    "first, last",
    "positive, negative",
    "profit gain, loss",
    "increase, decrease",
    "pass passed, fail failed",
    "valid, invalid",
    "correct, incorrect wrong",
    "prime, composite",
    "sum total, product, difference, quotient",
    "mean average, median, mode",
    "area, perimeter circumference, volume",
    "am, pm",
    "celsius c, fahrenheit f, kelvin k",
    "second, minute, hour, day, week, month, year",
    "mm, cm, km kilometer kilometre, mile, meter metre m, inch inche, foot feet",
    "kg kilogram, gram g, lb pound",
    "dollar, cent, euro",
)
_MEANINGS = {
    word: (group, alternative.split()[0])
    for group in _GROUPS
    for alternative in group.split(",")
    for word in alternative.split()
}
_REFUSAL = (
    r"invalid|error|\bbad\b|out of (the )?(range|bounds)|\bmust\b"
    r"|(not|n't) (an? |in |within )?(the )?(valid|num|integer|range|allowed|accept)"
)
_COMPLAINT = re.compile(
    rf"{_REFUSAL}|wrong|incorrect|sorry|oops|please|try again|\bonly\b|between|should",
    re.I,
)
_COURTESY = re.compile(
    r"thank|bye|welcome|enjoy|see you|have a \w+ day|\b(done|end|finished|exiting)\b",
    re.I,
)
_ASKING = re.compile(
    r"[?:>]\s*$|^\W*(please|enter|type|input|insert|give|choose|what|how)\b", re.I
)
_OPPONENT = re.compile(r"\b(i|my|computer|cpu|pc|bot|dealer|opponent)\b", re.I)
_PAUSE = re.compile(r".{0,40}\b(press|hit)\b.{0,20}\b(enter|return|key)\b.*", re.I)


def meanings(text: str) -> frozenset[str]:
    """The words that say something, with one spelling for plurals and synonyms."""
    words = [token for token in tokens(text).all if token.kind == "word"]
    # A capital A may be a grade.
    telling = [w for w in words if not _FILLERS.fullmatch(w.plain) or w.text == "A"]
    return frozenset(_meaning(word.plain) for word in telling)


def _meaning(word: str) -> str:
    if _NEGATION.fullmatch(word):
        return "not"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    return _MEANINGS.get(word, ("", word))[1]


def contradicts(ours: Collection[str], theirs: Collection[str]) -> bool:
    """Whether `theirs` adds an alternative to one of `ours`, as lose is to win."""
    groups = {_MEANINGS[word][0] for word in ours if word in _MEANINGS}
    added = (word for word in theirs if word in _MEANINGS and word not in ours)
    return any(_MEANINGS[word][0] in groups for word in added)


def names_the_opponent(text: str) -> bool:
    """Whether it is about the program's side, as "I win" is and "You win" is not."""
    return bool(_OPPONENT.search(text))


def is_refusal(text: str) -> bool:
    """Whether it can only mean that the input was bad."""
    return bool(re.search(_REFUSAL, text, re.I))


def is_complaint(text: str) -> bool:
    """Whether it may mean that the input was bad."""
    return bool(_COMPLAINT.search(text))


def is_courtesy(text: str) -> bool:
    return bool(_COURTESY.search(text))


def is_echo(text: str) -> bool:
    """Whether it says that it repeats the input."""
    return bool(re.search(r"\b(entered|typed|input|chose)\b", text, re.I))


def is_question(text: str) -> bool:
    return bool(_ASKING.search(text))


def is_pause(text: str) -> bool:
    """Such as "Press Enter to close"."""
    return bool(_PAUSE.fullmatch(text))
