"""The little English that helps to tell another wording from another answer.

In any other language these find nothing, and more differences are left to staff.
"""

import re
from collections.abc import Collection, Iterable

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
    "litre liter l, ml, gallon gal, pint",
    "mph, kph kmh",
    "dollar, cent, euro",
)
# Things that a number can be. These can stand together, as in "cost with tax", so only
# one in place of another changes the meaning.
_QUANTITIES = (
    "sum, mean, mode, median, max, min, product, difference, quotient, remainder, range",
    "cost price bill charge fee fare, tax vat, tip gratuity, discount, interest, profit,"
    " loss, salary wage",
    "left remaining, spent used paid, debt owe owed owing",
    "speed velocity, distance, time duration, height, width, weight mass, age,"
    " temperature, area, perimeter, volume, radius, diameter, consumption",
)


def _by_word(groups: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The group of each word, and the first of the words that mean the same."""
    return {
        word: (group, alternative.split()[0])
        for group in groups
        for alternative in group.split(",")
        for word in alternative.split()
    }


_MEANINGS, _QUANTITY = _by_word(_GROUPS), _by_word(_QUANTITIES)
# They take back an answer that the rest of the line gives.
_DOUBTS = frozenset(
    {"or", "either", "may", "might", "maybe", "perhap", "probably", "possibly"}
    | {"almost", "nearly", "false"}
)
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


def names_another_quantity(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether `theirs` has one in place of one of `ours`, as tax for cost."""
    wanted, named = (
        {_QUANTITY[word] for word in words if word in _QUANTITY}
        for words in (ours, theirs)
    )
    groups = {group for group, _ in wanted - named}
    return any(group in groups for group, _ in named - wanted)


def has_an_outcome(words: frozenset[str]) -> bool:
    """Such a word is the result, even beside a number, as in "Player 1 wins"."""
    return not words.isdisjoint(("win", "lose", "tie", "pass", "fail"))


def adds_a_doubt(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Such as "is or is not prime", or "prime: False"."""
    return not _DOUBTS.isdisjoint(theirs - ours)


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
