"""The way in and out of a child: a line of JSON for each request, and for each reply."""

import json
import os
from pathlib import Path
from typing import IO

from .messages import Reply, Send


def take_standard_streams() -> tuple[int, int]:
    """Move the channel off descriptors 0 and 1, which a student may close or use."""
    channel = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return channel


def sender(replies: IO[bytes]) -> Send:
    encode = json.JSONEncoder().encode
    # The folder's path differs from run to run, and marks and feedback must not.
    home = f"{Path.cwd()}{os.sep}"
    spellings = {encode(each)[1:-1] for each in (home, repr(home)[1:-1])}

    def send(reply: Reply) -> None:
        line = encode(reply)
        for spelling in spellings:
            line = line.replace(spelling, "")
        replies.write(line.encode() + b"\n")
        replies.flush()

    return send
