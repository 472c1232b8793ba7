import sqlite3
from contextlib import closing
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call


@no_type_check
def stub():
    def is_first_click(db, session, call_id):
        return ...

    return is_first_click


@no_type_check
def solution():
    def is_first_click(db, session, call_id):
        added = db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [session, call_id])
        return added.rowcount == 1

    return is_first_click


@no_type_check
def by_the_error():
    import sqlite3

    def is_first_click(db, session, call_id):
        try:
            with db:
                db.execute("INSERT INTO clicks VALUES (?, ?)", (session, call_id))
        except sqlite3.IntegrityError:
            return False
        return True

    return is_first_click


@no_type_check
def looks_first():
    def is_first_click(db, session, call_id):
        if (session, call_id) in db.execute("SELECT * FROM clicks").fetchall():
            return False
        db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [session, call_id])
        return True

    return is_first_click


ROWS = "SELECT session, call_id FROM clicks"
# A race, with no threads: the row appears after any SELECT, and before the learner's own.
RIVAL = """CREATE TRIGGER rival BEFORE INSERT ON clicks
BEGIN INSERT INTO clicks VALUES (NEW.session, NEW.call_id); END"""


@exercise(
    "INSERT OR IGNORE adds a row only if its key is new. Pass the values with ? marks.",
    "What db.execute returns has .rowcount, which is 1 if a row was added.",
    stub=stub,
    solution=solution,
    right=[{"added.rowcount == 1": "added.rowcount > 0"}, by_the_error],
    wrong=[
        ("second click", {"OR IGNORE": "OR REPLACE"}),
        ("second click", {" OR IGNORE": ""}),
        ("another session", {"[session,": '["s1",'}),
        (
            "quote",
            {'"INSERT': 'f"INSERT', '(?, ?)", [session, call_id]': "('{session}', '{call_id}')\""},
        ),
        ("same moment", looks_first),
    ],
)
def first_click(is_first_click: Any) -> None:
    clicks = [
        ("s1", "call_1", True, "the first click should give True."),
        ("s1", "call_1", False, "a second click should give False."),
        ("s1", "call_2", True, "another call has its own first click."),
        ("s2", "call_1", True, "another session has its own first click."),
        ("o'neil", "call_1", True, "a quote in a name must stay text. Use ? marks."),
    ]
    with closing(_database()) as db:
        for number, (session, call_id, is_first, because) in enumerate(clicks, 1):
            tried = f"click {number}, on {call_id!r} in the session {session!r}"
            trial = try_call(is_first_click, db, session, call_id, tried=tried)
            trial.expect_equal(is_first, because)
        rows = Trial("reading the table after those clicks", db.execute(ROWS).fetchall())
        rows.expect(
            set(rows.got) == {click[:2] for click in clicks},
            "each click should be kept in the table.",
        )
    with closing(_database()) as db:
        db.execute(RIVAL)
        tried = "a click, when another server adds the same one just before your INSERT"
        trial = try_call(is_first_click, db, "s1", "call_1", tried=tried)
        because = "of two clicks at the same moment, only one may win. Let the INSERT decide."
        trial.expect_equal(False, because)


def _database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute("CREATE TABLE clicks (session, call_id, PRIMARY KEY (session, call_id))")
    return db
