"""The words that a learner reads, in the language of their lesson folder.

The folder keeps the few hundred that a kernel shows, so no kernel has to parse a catalogue.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

from toollab.files import read_versioned
from toollab.text import dumps

ENGLISH = "en"
FILE = Path(".toollab", "language.json")
KIND, FORMAT = "choice of language", 1


class Words(dict[str, str]):
    """Translations, by their English. What is not among them stays English."""

    def __call__(self, english: str, /, **values: object) -> str:
        """The translation, with these values in its {braces}."""
        text = self.get(english, english)
        return text.format(**values) if values else text


_kept_words: ContextVar[Words | None] = ContextVar("kept_words", default=None)


def tr(english: str, /, **values: object) -> str:
    """In the working folder's language. Never for a request, which must match a recording."""
    return _current_words()(english, **values)


def _current_words() -> Words:
    return words_of(Path()) if (kept := _kept_words.get()) is None else kept


def in_this_language(callback: Callable[..., None]) -> Callable[..., None]:
    """Return a widget's callback that keeps the present language, as the widget's labels do."""
    words = _current_words()

    def call(*arguments: object) -> None:
        token = _kept_words.set(words)
        try:
            callback(*arguments)
        finally:
            _kept_words.reset(token)

    return call


def words_of(folder: Path) -> Words:
    """Empty if no language was chosen, or the file is damaged, which `toollab start` reports."""
    try:
        path = (folder / FILE).absolute()
        stat = path.stat()
        return _read_words(path, (stat.st_mtime_ns, stat.st_size))
    except (OSError, ValueError, KeyError, TypeError):
        return Words()


@lru_cache(maxsize=4)
def _read_words(path: Path, version: object) -> Words:
    return Words(read_versioned(path, KIND, FORMAT)["words"])


def language_of(folder: Path) -> str | None:
    """The code that was chosen for this folder, if one was."""
    if not (folder / FILE).exists():
        return None
    try:
        return str(read_versioned(folder / FILE, KIND, FORMAT)["language"])
    except (KeyError, ValueError):
        raise ValueError(
            f"{folder / FILE} is damaged, or a later toollab wrote it. Choose the language again, "
            "as in `toollab start --language zh`."
        ) from None


def as_saved(language: str, words: Words) -> str:
    """The text of a folder's file."""
    return dumps({"kind": KIND, "format": FORMAT, "language": language, "words": words}, 1)
