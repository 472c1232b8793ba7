"""`toollab progress`: a room's learners against the exercises."""

import csv
import io
import sys
from collections import Counter
from pathlib import Path

from toollab.cli.learners import by_name, is_one_learners, learners_at, read_zipped
from toollab.cli.places import find_lessons
from toollab.course.contents import course_lessons
from toollab.course.own import check_fit_to_hand_out, own_lessons
from toollab.course.progress import FILE, Record, read
from toollab.errors import CommandError
from toollab.files import replace_file

Room = dict[str, dict[str, Record]]  # learner -> exercise -> record
Columns = list[tuple[str, list[str]]]  # each lesson's label, with its exercises
SHOWN_MISTAKES = 10


def progress(
    folders: list[Path], csv: bool, output: Path | None, lessons: Path | None = None
) -> int:
    """Show who has solved what, and the commonest mistakes."""
    if lessons:
        check_fit_to_hand_out(lessons)
    learners = by_name([found for folder in folders for found in _learners_at(folder)])
    room: Room = {}
    for name, path in learners.items():
        try:
            room[name] = _read(path)
        except (OSError, ValueError) as error:
            print(_printable(f"Left out {name}: {error}"), file=sys.stderr)
    if not room:
        raise CommandError("No learner's progress could be read.")
    theirs = [learners[name] for name in room if learners[name].is_dir()]
    columns = _columns(room, [lessons or find_lessons(Path()), *theirs])
    if output:
        replace_file(output, _as_csv(room, columns).encode("utf-8-sig"))  # Excel needs the mark
    else:
        print(_as_csv(room, columns) if csv else _as_grid(room, columns), end="")
    return int(len(room) < len(learners))


def _learners_at(path: Path) -> list[Path]:
    try:
        return learners_at(path)
    except OSError:  # one private home should not hide the rest; `_read` says why
        return [path]


def _read(path: Path) -> dict[str, Record]:
    if not path.exists():
        raise ValueError(f"{path} does not exist.")
    if not path.is_dir():
        return read_zipped(path) if path.suffix.lower() == ".zip" else read(path)
    if not is_one_learners(path):
        raise ValueError(f"{path} holds no lesson folder, and no progress files.")
    return read(path / FILE)


def _columns(room: Room, folders: list[Path | None]) -> Columns:
    """The course, the own lessons in these folders, and whatever else has been checked."""
    own = [lesson for folder in folders if folder for lesson in own_lessons(folder)]
    groups = [(lesson.label, list(lesson.exercises)) for lesson in [*course_lessons(), *own]]
    groups.append(("other", sorted({name for records in room.values() for name in records})))
    columns: Columns = []
    listed: set[str] = set()
    for label, names in groups:
        if new := [name for name in names if name not in listed]:
            columns.append((label, new))
            listed.update(new)
    return columns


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


def _as_grid(room: Room, columns: Columns) -> str:
    # The name comes last, so that a long or Chinese one cannot push the columns about.
    lines = [" ".join(label.ljust(len(names)) for label, names in columns) + " solved  learner"]
    marks = {"right": "+", "wrong": "x", "": "."}
    for learner, records in room.items():
        cells = (
            "".join(marks[_state(records.get(name))] for name in names).ljust(len(label))
            for label, names in columns
        )
        solved = sum(record.solved for record in records.values())
        lines.append(f"{' '.join(cells)} {solved:6}  {learner}")
    lines += ["", "One mark an exercise: + right, x wrong so far, . not attempted"]
    if mistakes := _mistakes(room).most_common(SHOWN_MISTAKES):
        lines += ["", "Commonest mistakes, by number of learners:"]
        lines += [f"{count:4}  {name}: {because}" for (name, because), count in mistakes]
    return "".join(f"{_printable(line)}\n" for line in lines)


def _as_csv(room: Room, columns: Columns) -> str:
    names = [name for _, in_lesson in columns for name in in_lesson]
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
