"""The reference against the originals' outputs (see published/README.md)."""

import ctypes
import platform
import re
import runpy

import pytest
from kit import ASSIGNMENTS, ROOT, python

PUBLISHED = ROOT / "tests" / "published"
BLACKJACK = ASSIGNMENTS["blackjack"].solution


@pytest.fixture
def crand():
    return runpy.run_path(str(ROOT / "solutions" / "crand.py"))


@pytest.mark.parametrize("system", ["linux", "mac", "windows"])
@pytest.mark.parametrize("program", ["twenty_one", "card_demo"])
def test_twenty_one_prints_the_published_outputs(program, system):
    folder = ASSIGNMENTS["twenty_one"].solution
    printed = python(f"{program}.py", "--platform", system, cwd=folder).stdout
    assert (
        printed.split()
        == (PUBLISHED / f"{program}-{system}.txt").read_text("utf-8").split()
    )


def test_blackjack_prints_the_published_sample():
    # The golden is the reference's transcript, with the answers shown as typed.
    golden = ASSIGNMENTS["blackjack"].checks / "goldens" / "sample_game.txt"
    sample = (PUBLISHED / "blackjack-sample.txt").read_text("utf-8")
    assert golden.read_text("utf-8") == sample
    code = "from blackjack import *; from stacked_deck import *; "
    code += "play(StackedDeck('4-C 8-C 6-D 2-H 5-C 5-S 4-D 5-H'))"
    printed = python("-c", code, cwd=BLACKJACK, typed="1\n1\n2\n").stdout
    assert printed == re.sub(r"(?m)^[12]\n", "", sample)


def test_blackjack_asks_again_and_stands_at_the_end_of_input():
    printed = python("blackjack.py", "--seed", "1", cwd=BLACKJACK, typed="yes\n").stdout
    assert printed.count("Please enter 1 or 2.") == 1
    assert printed.count("Hit (1) or Stand (2)?") == 2
    assert re.search(r"(WON|TIE)!\n$", printed)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize("seed", [0, 1, 11, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1])
def test_crand_is_the_real_c_library(crand, seed):
    libc = ctypes.CDLL("libc.so.6")
    libc.srand(ctypes.c_uint(seed))
    crand["srand"](seed)
    assert [crand["rand"]() for _ in range(500)] == [libc.rand() for _ in range(500)]


def test_crand_unseeded_is_seed_1(crand):
    assert crand["rand"]() == 1804289383


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, None])
def test_crand_refuses_a_bad_seed(crand, seed):
    with pytest.raises(ValueError, match="seed must be"):
        crand["srand"](seed)
