"""Choose one student's questions.

The public checks are run, and a survey finds the calls that they lead to. Some of those
are watched closely, and each gives ideas for questions. Every choice is made by a seeded
chance, which favours what takes understanding.
"""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from autograder._questions.calls import Call, CallName, Sighting
from autograder._questions.drawing import CannotDraw
from autograder._questions.new_inputs import called_anew, typed_anew
from autograder._questions.nodes import midway_ideas, series_ideas
from autograder._questions.records import QUESTIONS, Question, Topic
from autograder._questions.removal import (
    change_question,
    check_question,
    removable_lines,
)
from autograder._questions.runs import Runs, Session, sessions_in
from autograder._questions.source import read_sources
from autograder._questions.stretch import Unfit
from autograder._questions.tracing import Idea, tracing_ideas
from autograder._records import Kind, Submission
from autograder._scoring.driver import Driver

_T = TypeVar("_T")

_MOST_CHECKS = 40
_SESSIONS_OF_A_CHECK = 2
_MOST_WATCHED = 20  # calls
_MOST_SERIES = 6
_LONGEST_SERIES = 14  # calls, of which most only look
_MOST_REMOVALS = 6
_MOST_STOPS = 2  # checks that hit a limit, each of which takes long


class _Watched(NamedTuple):
    session: Session
    calls: list[Call]
    ideas: list[Idea]


def ask(
    driver: Driver,
    submission: Submission,
    starter: Mapping[str, str],
    seed: str,
    too_slow: Collection[str] = (),
) -> tuple[Question, ...]:
    """Return up to three questions. `too_slow` are checks that are known to hit a limit."""
    chance = random.Random(seed)
    runs = Runs(driver, submission, read_sources(submission.files, starter))
    sessions = list(_sessions(runs, too_slow, chance))
    watched = [
        *_watch_calls(runs, sessions, chance),
        *_watch_series(runs, sessions, chance),
    ]
    about_a_line = _removal_question(runs, sessions, chance)
    chosen = [about_a_line] if about_a_line else []
    candidates = _candidates(watched, chance)
    runs.load()
    # Another topic and other code if possible, and anything new if not.
    for shared in range(3):
        for question, origin in candidates:
            if len(chosen) < QUESTIONS and _overlap(question, chosen) <= shared:
                chosen += [question] if _repeats(runs, origin) else []
    return tuple(sorted(chosen, key=lambda question: list(Topic).index(question.topic)))


def _sessions(
    runs: Runs, too_slow: Collection[str], chance: random.Random
) -> Iterator[Session]:
    names = [name for name in runs.public_checks if name not in too_slow]
    tried, stops = set(chance.sample(names, min(len(names), _MOST_CHECKS))), 0
    for name in (name for name in names if name in tried):
        record = runs.check(name)
        kind = record.outcome.finding.kind if record.outcome.finding else None
        if kind is Kind.LIMIT and (stops := stops + 1) == _MOST_STOPS:
            return
        if kind not in (Kind.LIMIT, Kind.UNFINISHED, Kind.OURS):
            found = sessions_in(record)
            for steps in chance.sample(found, min(len(found), _SESSIONS_OF_A_CHECK)):
                yield runs.survey(steps, record.outcome)


def _watch_calls(
    runs: Runs, sessions: Sequence[Session], chance: random.Random
) -> Iterator[_Watched]:
    """Calls that take different ways through the code, from as many functions as can be."""
    ways: dict[object, list[tuple[Session, Sighting]]] = {}
    for session in sessions:
        for each in session.sightings:
            ways.setdefault((each.name[:2], each.lines), []).append((session, each))
    options = [chance.choice(found) for found in ways.values()]
    counts = Counter(each.name[:2] for _, each in options)

    def promise(option: tuple[Session, Sighting]) -> float:
        (file, function, _), lines = option[1].name, option[1].lines
        source = runs.sources[file]
        own = {
            s for s in map(source.statement_at, lines) if s and not source.is_given(s)
        }
        return min(len(own), 6) ** 2 / counts[file, function]

    for session, sighting in _in_weighted_order(options, promise, chance)[
        :_MOST_WATCHED
    ]:
        for call in runs.watch(session, [sighting.name]):
            ideas = [*tracing_ideas(call), *midway_ideas(call)]
            is_script = any("script" in step for step in session.steps)
            steps = (
                typed_anew(session.steps, chance)
                if is_script
                else called_anew(call, chance)
            )
            name = sighting.name if is_script else sighting.name._replace(earlier=0)
            fresh = Session(steps or (), ())
            for other in runs.watch(fresh, [name]) if steps else ():
                if not other.watched.raised:
                    yield _Watched(fresh, [other], list(tracing_ideas(other)))
                    ideas = [idea._replace(weight=idea.weight / 3) for idea in ideas]
            yield _Watched(session, [call], ideas)


def _watch_series(
    runs: Runs, sessions: Sequence[Session], chance: random.Random
) -> Iterator[_Watched]:
    def methods(session: Session) -> list[CallName]:
        names = (each.name for each in session.sightings if each.depth == 1)
        return [
            name for name in names if "." in name.function and "__" not in name.function
        ]

    varied = [s for s in sessions if len({name.function for name in methods(s)}) > 1]
    for session in chance.sample(varied, min(len(varied), _MOST_SERIES)):
        names = methods(session)
        start = chance.randrange(max(1, len(names) - _LONGEST_SERIES + 1))
        calls = runs.watch(session, names[start : start + _LONGEST_SERIES])
        yield _Watched(session, calls, list(series_ideas(calls)))


def _candidates(
    watched: Sequence[_Watched], chance: random.Random
) -> list[tuple[Question, _Watched]]:
    """The best question or two on each topic from each call, in the order to take them."""
    found: list[tuple[float, Question, _Watched]] = []
    for origin in watched:
        written: Counter[Topic] = Counter()
        for idea in _in_weighted_order(origin.ideas, lambda i: i.weight**5, chance)[
            :40
        ]:
            if written[idea.topic] < 2:
                with suppress(Unfit, CannotDraw):
                    question = idea.write()
                    # Long facts take the time that should go to thinking.
                    weight = idea.weight / (1 + len("".join(question.facts)) / 600)
                    found.append((weight, question, origin))
                    written[idea.topic] += 1
    # A function with many ways through it must not crowd out the others.
    counts = Counter((q.topic, _subject(q)) for _, q, _ in found)
    ordered = _in_weighted_order(
        found, lambda f: f[0] ** 5 / counts[f[1].topic, _subject(f[1])], chance
    )
    return [(question, origin) for _, question, origin in ordered]


def _removal_question(
    runs: Runs, sessions: Sequence[Session], chance: random.Random
) -> Question | None:
    """It is about a check, if the checks allow that."""
    lines = _in_weighted_order(
        removable_lines(runs, sessions), lambda x: x.weight**2, chance
    )
    writers: list[Callable[..., Question]] = [
        lambda line: check_question(runs, line, sessions, chance),
        lambda line: change_question(runs, line, chance),
    ]
    for write in writers:
        for line in lines[:_MOST_REMOVALS]:
            with suppress(Unfit):
                return write(line)
    return None


def _repeats(runs: Runs, origin: _Watched) -> bool:
    """Whether another process sees exactly the same. A clock would make it differ."""
    first = [call.watched for call in origin.calls]
    again = runs.watch(origin.session, [each.name for each in first])
    return first == [call.watched for call in again]


def _subject(question: Question) -> tuple[str, int]:
    return question.code[0].file, question.code[0].lines[0][0]


def _overlap(question: Question, chosen: Iterable[Question]) -> int:
    """0 if it is new in topic and code, 1 in topic, 2 in facts, and 3 if it is not new."""

    def with_one(other: Question) -> int:
        is_same_code = _subject(question) == _subject(other)
        # One answer about a run would give another away.
        if is_same_code and question.facts == other.facts:
            return 3
        if question.topic is other.topic:
            return 2
        return int(is_same_code)

    return max(map(with_one, chosen), default=0)


def _in_weighted_order(
    items: Iterable[_T], weight: Callable[[_T], float], chance: random.Random
) -> list[_T]:
    """Shuffle them, so that an item with twice the weight is twice as likely to be next."""
    weighted = [(item, w) for item in items if (w := weight(item))]
    weighted.sort(key=lambda pair: chance.expovariate(pair[1]))
    return [item for item, _ in weighted]
