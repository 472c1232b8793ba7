"""Telling who is in a room: everyone once, under a name of their own."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from toollab.cli.collected import UNNAMED, Place, own_parts, search

NOBODYS_NAME = ("Desktop", "Documents", "Downloads")


def learners_in(paths: Iterable[Path], scratch: Path) -> dict[str, Place]:
    """Everyone under these paths, by name. Zip files are opened in `scratch`."""
    given = [Place(Path(os.path.abspath(path)), path) for path in paths]  # noqa: PTH100 (keeps links)
    found = {one.shown: one for place in given for one in search(place, scratch)}
    places = _without_copies(list(found.values()))
    return {name: found[path] for name, path in by_name([one.shown for one in places]).items()}


def doubtful_names(learners: dict[str, Place]) -> list[str]:
    """Those whose path has another part of its own, which could be the name instead."""
    parts = {name: set(own_parts(place.shown)) for name, place in learners.items()}
    uses = Counter(part for own in parts.values() for part in own)
    return [
        name
        for name, own in parts.items()
        if len(learners) > 1 and sum(uses[part] == 1 and _could_be_a_name(part) for part in own) > 1
    ]


def _could_be_a_name(part: str) -> bool:
    return not (UNNAMED.fullmatch(part) or part in NOBODYS_NAME)


def _without_copies(places: list[Place]) -> list[Place]:
    """A download that was unzipped, or zipped again, is still one learner."""
    kept: list[Place] = []
    for place in sorted(places, key=lambda one: -one.zips):
        has_no_name = _has_no_name(place, places)
        if not any(_is_a_copy(place, other, has_no_name) for other in kept):
            kept.append(place)
    return [place for place in places if place in kept]


def _has_no_name(place: Place, places: list[Place]) -> bool:
    """The nearest name to it is the one that a download comes with, or is the whole room's."""
    name = own_parts(place.shown)
    is_shared = any(own_parts(one.shown)[: len(name)] == name for one in places if one != place)
    return is_shared or bool(UNNAMED.fullmatch(name[-1]))


def _is_a_copy(place: Place, other: Place, has_no_name: bool) -> bool:
    """Two learners can have done the very same, so it takes more than that."""
    if place.records is None or place.records != other.records or place.zips >= other.zips:
        return False
    if has_no_name and _notebooks(place) == _notebooks(other):
        return True
    (*here, name), (*there, others_name) = own_parts(place.shown), own_parts(other.shown)
    is_beside = all(mine == theirs for mine, theirs in zip(here, there, strict=False))
    return is_beside and name == others_name and not UNNAMED.fullmatch(name)


def _notebooks(place: Place) -> dict[str, int]:
    return {path.name: path.lstat().st_size for path in place.real.glob("*.ipynb")}


def by_name(paths: list[Path]) -> dict[str, Path]:
    """Name each learner after the nearest part of the path that is theirs alone."""
    parts = {path: own_parts(path) for path in dict.fromkeys(path.absolute() for path in paths)}
    uses = Counter(part for own in parts.values() for part in set(own))
    names = {}
    for path, own in parts.items():
        theirs = [part for part in reversed(own) if uses[part] == 1]
        theirs.sort(key=_could_be_a_name, reverse=True)
        names[theirs[0] if theirs else _shortest_ending(path, list(parts))] = path
    return names


def _shortest_ending(path: Path, paths: list[Path]) -> str:
    endings = (path.parts[-length:] for length in range(2, len(path.parts) + 1))
    own = (end for end in endings if sum(one.parts[-len(end) :] == end for one in paths) == 1)
    return str(Path(*next(own, path.parts)))
