"""Text as people really save it. A hand-out does not have this module."""

# Latin-1 fits any bytes, so a file in some other code page is kept as it is.
_USUAL = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def encoding_of(data: bytes) -> str:
    """The codec that a file was most likely saved with, and that writes it back."""
    if data.isascii() and 0 not in data:
        return "utf_8"  # most runs read only such files, and skip this slow import
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, cp_isolation=_USUAL, threshold=10, preemptive_behaviour=False
    )
    if not matches:
        return "utf_8"
    match = max(matches, key=lambda m: (_plainness(str(m)), m.encoding != "latin_1"))
    return "utf_8_sig" if match.encoding == "utf_8" and match.bom else match.encoding


def _plainness(text: str) -> float:
    """Tables and code are mostly ASCII. The library ranks for prose, and misreads €."""
    plain = len(text.encode("ascii", "ignore")) - text.count("\0")
    return plain / (len(text) or 1)


def decode(data: bytes) -> str:
    """Return a file's text with Unix line ends, whatever editor saved it."""
    text = data.decode(encoding_of(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
