"""How a long job says where it is. The command prints this, and the button draws it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """What is being done, and for a download, how far it is."""

    doing: str
    bytes_done: int = 0
    bytes_in_all: int = 0  # 0 where the job is no download


Report = Callable[[Progress], None]
