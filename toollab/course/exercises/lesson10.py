import sqlite3
from contextlib import closing
from typing import Any

from toollab import ToolError
from toollab.course.checking import exercise, expect
from toollab.course.exercises.trials import tool_error_of
from toollab.course.weather import WEATHER


@exercise(
    "items[:5] is safe on a shorter list too.",
    "The total counts the whole list, before it is cut.",
    solution="""
    def first_five(items):
        return {"items": items[:5], "total": len(items)}
    """,
)
def trim_honestly(first_five: Any) -> None:
    for total in (12, 2, 0):
        got = first_five(list(range(total)))
        expect(isinstance(got, dict), "it should return a dict.", got)
        expect(got.get("items") == list(range(total))[:5], "items should be the first five.", got)
        expect(got.get("total") == total, "total should count the whole list.", got)


@exercise(
    'Tidy first: text.strip().removesuffix("市").title(). Then look in CHINESE_NAMES.',
    "difflib.get_close_matches takes a cutoff. The default, 0.6, is too forgiving; try 0.85.",
    solution="""
    from difflib import get_close_matches

    from toollab.course import CHINESE_NAMES


    def match_city(text):
        name = text.strip().removesuffix("市").title()
        close = get_close_matches(CHINESE_NAMES.get(name, name), WEATHER, n=1, cutoff=0.85)
        if not close:
            raise ToolError(f"There is no weather for {text!r}. Use one of: {', '.join(WEATHER)}.")
        return close[0]
    """,
)
def match_a_city(match_city: Any) -> None:
    for text, city, because in [
        ("Hangzhou", "Hangzhou", "an exact name should be returned."),
        (" BEIJING ", "Beijing", "letter case and spaces should not matter."),
        ("成都", "Chengdu", "a Chinese name should give the English key."),
        ("深圳市", "Shenzhen", "a final 市 should not matter."),
        ("Shenzen", "Shenzhen", "a small typo should be forgiven."),
    ]:
        try:
            got = match_city(text)
        except ToolError as error:
            got = error
        expect(got == city, because, got)
    for text in ("Nanjing", "Suzhou", "Paris", ""):
        said = tool_error_of(match_city, text, because="another city should raise a ToolError.")
        expect(all(city in said for city in WEATHER), "the error should list the cities.", said)


@exercise(
    "SQLite's instr(text, part) is above 0 when the text contains the part, and has no wildcards.",
    "Put lower(…) around both of them, and keep the ?.",
    solution="""
    def find_notes(db, word):
        query = "select text from notes where instr(lower(text), lower(?)) > 0"
        return [text for (text,) in db.execute(query, [word])]
    """,
)
def literal_search(find_notes: Any) -> None:
    notes = ["My Cat is Dumpling", "Tea is 20% off", "Mei's login is mei_88", "我住在深圳"]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create table notes (text)")
        db.executemany("insert into notes values (?)", [[note] for note in notes])
        for word, found, because in [
            ("深圳", [notes[3]], "it should list the notes that contain the word."),
            ("cAT", [notes[0]], "letter case should not matter."),
            ("%", [notes[1]], "% should match only a percent sign."),
            ("_", [notes[2]], "_ should match only an underscore."),
            ("' or ''='", [], "the word was run as SQL."),
            ("Mei's", [notes[2]], "an apostrophe is part of the word."),
        ]:
            got = find_notes(db, word)
            expect(got == found, because, got)
