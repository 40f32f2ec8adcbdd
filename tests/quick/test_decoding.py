"""Short texts are the hard ones to decode, since they give so few clues."""

import pytest

from autograder._decoding import decode, encoding_of

TEXTS = [
    "José,5\n",
    "# ♠\nx = 1\n",
    "print('€5')\n",
    "x = '°C'\n",
    "a – “b”\n",
    "£5.00",
]
CODECS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("codec", CODECS)
def test_text_is_read_as_it_was_saved(codec):
    for text in TEXTS:
        data = (text * 2).encode(codec, "ignore")
        assert decode(data) == data.decode(codec)


@pytest.mark.parametrize("codec", ["cp1251", "shift_jis", "cp437"])
def test_another_code_page_is_written_back_unchanged(codec):
    data = "name,mark\nИван ü 山田、,5\n".encode(codec, "ignore")
    assert data.decode(encoding_of(data)).encode(encoding_of(data)) == data
