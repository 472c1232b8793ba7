import sqlite3
from contextlib import closing
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def find_notes(db, word):
        return [text for (text,) in db.execute(..., [word])]

    return find_notes


@no_type_check
def solution():
    def find_notes(db, word):
        query = "select text from notes where instr(lower(text), lower(?)) > 0"
        return [text for (text,) in db.execute(query, [word])]

    return find_notes


NOTES = [
    "My Cat is Dumpling",
    "Cats sleep all day!",
    "Tea is 20% off",
    "Mei's login is mei_88",
    "我住在深圳",
    "Photos are in C:\\pets",
    *(f"Room {number} is free" for number in range(1, 8)),
]


@exercise(
    "SQLite's instr(text, part) is above 0 when the text contains the part, and has no wildcards.",
    "Put lower(…) around both of them, and keep the ?.",
    stub=stub,
    solution=solution,
)
def literal_search(find_notes: Any) -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create table notes (text)")
        db.executemany("insert into notes values (?)", [[note] for note in NOTES])
        for word, because in [
            ("深圳", "it should return a list of the notes that contain the word."),
            ("Room", "it should return every note that contains the word."),
            ("cAT", "letter case should not matter."),
            ("dog", "a word that is in no note should give an empty list."),
            ("%", "% should match only a percent sign."),
            ("_", "_ should match only an underscore."),
            ("Mei's", "an apostrophe is part of the word."),
            ("' or ''='", "the word was run as SQL."),
            *((sign, "each character of the word stands for itself.") for sign in "*.!\\"),
        ]:
            wanted = [note for note in NOTES if word.lower() in note.lower()]
            tried = f"the word {word!r}, which is in these notes: {wanted}"
            trial = try_call(find_notes, db, word, tried=tried)
            is_list = isinstance(trial.got, list | tuple)
            trial.expect(is_list and sorted(trial.got, key=str) == sorted(wanted), because)
