"""Text as people really save it. A hand-out does not have this module."""

# Latin-1 fits any bytes, so a file in some other code page is kept as it is.
_USUAL = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 latin-1"


def encoding_of(data: bytes) -> str:
    """The codec that a file was most likely saved with, and that writes it back."""
    if data.isascii() and 0 not in data:
        return "utf-8"  # most runs read only such files, and skip this slow import
    from chardet import detect

    found = detect(
        data,
        include_encodings=_USUAL.split(),
        no_match_encoding="latin-1",
        prefer_superset=True,
        max_bytes=len(data),
    )
    return found["encoding"] or "utf-8"  # None means that it is not text


def decode(data: bytes) -> str:
    """Return a file's text with Unix line ends, whatever editor saved it."""
    text = data.decode(encoding_of(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
