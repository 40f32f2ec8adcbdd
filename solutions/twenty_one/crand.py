"""The C library's random numbers, the same on every computer. Provided: do not edit.

Call srand(seed) once, then rand() for each number. The same seed always gives the
same numbers. Linux, macOS and Windows each have their own recipe; use() picks one.
"""

import random
from collections import deque
from collections.abc import Iterator, MutableSequence
from typing import TypeVar

__all__ = ["PLATFORMS", "rand", "random_shuffle", "srand", "use"]

_T = TypeVar("_T")


def _linux(seed: int) -> Iterator[int]:
    """glibc: each number is the sum of the ones 31 and 3 places back."""
    first = (seed - 2**32 if seed >= 2**31 else seed) or 1
    recent = deque([first], maxlen=31)
    for _ in range(30):
        recent.append(16807 * recent[-1] % (2**31 - 1))
    recent.rotate(-3)
    for _ in range(310):
        recent.append(recent[0] + recent[-3])
    while True:
        # Keep 32 bits. Doing so only now gives the same numbers, and is quicker.
        recent.append((recent[0] + recent[-3]) & 0xFFFFFFFF)
        yield recent[-1] >> 1


def _mac(seed: int) -> Iterator[int]:
    """macOS: multiply by 16807, modulo a prime."""
    state = seed or 123459876
    while True:
        state = 16807 * state % (2**31 - 1)
        yield state


def _windows(seed: int) -> Iterator[int]:
    """Windows: multiply, add, and keep 15 bits from the middle."""
    state = seed
    while True:
        state = (state * 214013 + 2531011) % 2**32
        yield (state >> 16) & 0x7FFF


def _twister() -> Iterator[int]:
    """MT19937 from its standard seed, which the macOS shuffle uses instead of rand."""
    state = [5489]
    for i in range(1, 624):
        state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + i) % 2**32)
    generator = random.Random()
    generator.setstate((3, (*state, 624), None))
    while True:
        yield generator.getrandbits(32)


_RECIPES = {"linux": _linux, "mac": _mac, "windows": _windows}
PLATFORMS = tuple(_RECIPES)

_platform = "linux"
_seed = 1
_numbers = _linux(_seed)
_shuffle_numbers = _twister()


def use(platform: str) -> None:
    """Follow the recipe of "linux", "mac" or "windows", restarting from the seed."""
    global _platform
    if platform not in _RECIPES:
        raise ValueError(f"the platform must be one of {PLATFORMS}, not {platform!r}")
    _platform = platform
    srand(_seed)


def srand(seed: int) -> None:
    """Restart the numbers from a seed, which runs from 0 to 2**32 - 1."""
    global _seed, _numbers, _shuffle_numbers
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise ValueError(f"the seed must be from 0 to {2**32 - 1}, not {seed!r}")
    _seed = seed
    _numbers = _RECIPES[_platform](seed)
    _shuffle_numbers = _twister()


def rand() -> int:
    """Return the next number, a whole number that is 0 or more."""
    return next(_numbers)


def random_shuffle(items: MutableSequence[_T]) -> None:
    """Shuffle a list in place, as C++'s std::random_shuffle does."""
    if _platform == "mac":
        for i in range(len(items) - 1):
            j = i + _twister_below(len(items) - i)
            items[i], items[j] = items[j], items[i]
    else:
        for i in range(1, len(items)):
            j = rand() % (i + 1)
            items[i], items[j] = items[j], items[i]


def _twister_below(limit: int) -> int:
    mask = (1 << (limit - 1).bit_length()) - 1
    while (number := next(_shuffle_numbers) & mask) >= limit:
        pass
    return number
