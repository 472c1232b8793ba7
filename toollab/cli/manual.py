"""Finding the README and the docs, in a checkout or in an installed wheel."""

from importlib.metadata import metadata
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
IN_A_WHEEL = PACKAGE / "manual"


def docs_folder() -> Path:
    """The folder that is `docs` in a checkout."""
    return IN_A_WHEEL if IN_A_WHEEL.is_dir() else PACKAGE.parent / "docs"


def readme() -> str:
    """A wheel has it as its description."""
    if IN_A_WHEEL.is_dir():
        return str(metadata("toollab").json["description"])
    return (PACKAGE.parent / "README.md").read_text(encoding="utf-8")
