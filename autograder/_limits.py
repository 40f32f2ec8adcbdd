"""What a submission may use. Each limit applies to one call into the student's code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Each field is a key under [limits] in grading.toml, and an option of `grade`."""

    cpu_seconds: float = 1
    memory_mb: int = 256
    output_kb: int = 256
    disk_mb: int = 8


@dataclass(frozen=True)
class Options:
    """Everything, beyond the checks and the code, that goes into a mark."""

    limits: Limits = Limits()
    secret: str = ""  # hidden checks draw their games from it
    portable: bool = False  # use neither fork nor signals, even on Linux
    python: str = ""  # the path of the Python that runs student code, if not this one
