"""`toollab progress`: a room's learners against the exercises."""

import csv
import io
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from toollab.course.checking import exercises
from toollab.course.folder import DEFAULT_FOLDER
from toollab.course.progress import FILE, Record, read
from toollab.files import replace_file

Room = dict[str, dict[str, Record]]  # learner -> exercise -> record
SHOWN_MISTAKES = 10


def progress(folders: list[Path], csv: bool, output: Path | None) -> int:
    """Show who has solved what, and the commonest mistakes."""
    room: Room = {}
    damaged = False
    for name, path in _named(folders).items():
        try:
            if not path.exists():
                raise ValueError(f"{path} does not exist.")
            room[name] = read(path / FILE if path.is_dir() else path)
        except (OSError, ValueError) as error:
            damaged = True
            print(_printable(f"Left out {name}: {error}"), file=sys.stderr)
    if output:
        replace_file(output, _as_csv(room).encode("utf-8-sig"))  # Excel needs the mark
    else:
        print(_as_csv(room) if csv else _as_grid(room), end="")
    return int(damaged)


def _named(paths: list[Path]) -> dict[str, Path]:
    """Name each learner after the nearest part of the path that is theirs alone."""
    names = {}
    for path in dict.fromkeys(path.absolute() for path in paths):
        own = next(
            (part for part in reversed(path.parts) if part not in (FILE, DEFAULT_FOLDER, "..")), ""
        )
        names[path] = own.removesuffix(".json")
    uses = Counter(names.values())
    return {name if uses[name] == 1 else str(path): path for path, name in names.items()}


def _state(record: Record | None) -> str:
    return "" if record is None else "right" if record.solved else "wrong"


def _mistakes(room: Room) -> Counter[tuple[str, str]]:
    """How many learners made each mistake, however often each of them made it."""
    return Counter(
        (exercise, because)
        for records in room.values()
        for exercise, record in records.items()
        for because in record.mistakes
    )


def _as_grid(room: Room) -> str:
    lessons = {
        lesson: [exercise.name for exercise in group]
        for lesson, group in groupby(exercises().values(), lambda exercise: exercise.lesson)
    }
    # The name comes last, so that a long or Chinese one cannot push the columns about.
    lines = [
        " ".join(lesson.ljust(len(names)) for lesson, names in lessons.items()) + " solved  learner"
    ]
    marks = {"right": "+", "wrong": "x", "": "."}
    for learner, records in room.items():
        cells = (
            "".join(marks[_state(records.get(name))] for name in names)
            for names in lessons.values()
        )
        solved = sum(record.solved for record in records.values())
        lines.append(f"{' '.join(cells)} {solved:6}  {learner}")
    lines += ["", "One mark an exercise: + right, x wrong so far, . not attempted"]
    if mistakes := _mistakes(room).most_common(SHOWN_MISTAKES):
        lines += ["", "Commonest mistakes, by number of learners:"]
        lines += [f"{count:4}  {name}: {because}" for (name, because), count in mistakes]
    return "".join(f"{_printable(line)}\n" for line in lines)


def _as_csv(room: Room) -> str:
    names = list(
        dict.fromkeys([*exercises(), *(name for records in room.values() for name in records)])
    )
    commonest: dict[str, str] = {}
    for (name, because), count in _mistakes(room).most_common():
        commonest.setdefault(name, f"{count} of {len(room)}: {because}")
    rows = [
        ["learner", *names],
        *(
            [learner, *(_state(records.get(name)) for name in names)]
            for learner, records in room.items()
        ),
        ["(commonest mistake)", *(commonest.get(name, "") for name in names)],
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([map(_not_a_formula, row) for row in rows])
    return text.getvalue()


def _not_a_formula(cell: str) -> str:
    cell = _printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _printable(text: str) -> str:
    """Spell out control characters, with which a name could rewrite the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
