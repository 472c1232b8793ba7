"""CPU time of `toollab progress`, for each way to collect a room's work, as the room grows.

    python benchmarks/progress.py [LEARNERS ...]

The last column compares the cost of one more learner, in the last step up and in the first.
It is about 1 if the time is in line with the learners.
"""

import io
import json
import random
import shutil
import sys
import tempfile
import time
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from toollab.cli import main
from toollab.course.lesson_files import course_lessons

EXERCISES = [name for lesson in course_lessons() for name in lesson.exercises]
CELL = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}


def notebook(source):
    cells = [CELL | {"source": source}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def progress_of(number):
    """Learners who stopped at the same exercise have the very same records."""
    solved = {name: {"solved": True} for name in EXERCISES[: random.Random(number).randrange(30)]}
    return json.dumps({"kind": "progress file", "format": 1, "exercises": solved})


def work_of(number):
    return {
        "toollab-lessons/00_first_tool_call.ipynb": notebook("#" * number),
        "toollab-lessons/progress.json": progress_of(number),
    }


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def progress_files(room, n):
    write(room, {f"learner{n}.json": progress_of(n)})


def folders(room, n):
    write(room / f"learner{n}", work_of(n))


def hub_homes(room, n):
    write(room / f"learner{n}", work_of(n) | {".bashrc": ""})


def homes_with_own_lessons(room, n):
    own = {"toollab-lessons/30_library.ipynb": notebook('import toollab\ncheck("late-fee", 1)')}
    write(room / f"learner{n}", work_of(n) | own | {".bashrc": ""})


def zips(room, n):
    write_zip(room / f"learner{n}.zip", work_of(n))


def zips_that_nobody_renamed(room, n):
    write_zip(room / f"toollab-lessons ({n}).zip", work_of(n))


def zips_beside_named_copies(room, n):
    zips(room, n)
    folders(room, n)


def zips_beside_unnamed_copies(room, n):
    zips(room, n)
    renamed = {x.replace("lessons/", f"lessons {n}/"): text for x, text in work_of(n).items()}
    write(room, renamed)


def same_names_in_each_group(room, n):
    write_zip(room / f"group{n // 10}/learner{n % 10}.zip", work_of(n))


def one_zip_of_zips(room, n):
    zips(room, n)


def cpu_seconds(collect, learners):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for number in range(learners):
            collect(Path("room"), number)
        given = shutil.make_archive("all", "zip", "room") if collect is one_zip_of_zips else "room"
        times = []
        for _ in range(3):
            with redirect_stdout(io.StringIO()) as table, redirect_stderr(io.StringIO()):
                started = time.process_time()
                main(["progress", given, "--csv"])
                times.append(time.process_time() - started)
        rows = table.getvalue().count("\n") - 2
        assert rows == learners, f"{collect.__name__}: {rows} rows for {learners} learners"
        return min(times)


sizes = [int(size) for size in sys.argv[1:]] or [30, 300, 1000]
print(f"{'CPU seconds, by learners':28}", *(f"{size:7}" for size in sizes), "  ratio")
for collect in [
    *(progress_files, folders, hub_homes, homes_with_own_lessons, zips, zips_that_nobody_renamed),
    *(zips_beside_named_copies, zips_beside_unnamed_copies, same_names_in_each_group),
    one_zip_of_zips,
]:
    times = [cpu_seconds(collect, size) for size in sizes]
    first, last = ((times[at + 1] - times[at]) / (sizes[at + 1] - sizes[at]) for at in (0, -2))
    title = collect.__name__.replace("_", " ")
    print(f"{title:28}", *(f"{one:7.2f}" for one in times), f"{last / first:7.2f}", flush=True)
