from sample_answers import samples
from toollab import ToolError

samples(
    "trim-honestly",
    right=[{"items[:5]": 'tuple(items[:5]), "note": "Ask for less."'}],
    wrong=[
        ("whole list", {"len(items)": "len(items[:5])"}),
        ("first five", {"[:5]": "[:4]"}),
        ("first five", {"[:5]": "[-5:]"}),
        ("IndexError", {"items[:5]": "[items[n] for n in range(5)]"}),
    ],
)


def with_difflib(WEATHER):
    from difflib import SequenceMatcher

    from toollab.course import CHINESE_NAMES

    def match_city(text):
        name = text.strip().removesuffix("市").lower()
        for chinese, city in CHINESE_NAMES.items():
            is_close = SequenceMatcher(None, name, city.lower()).ratio() > 0.9
            if name == chinese or (is_close and name[0] == city[0].lower()):
                return city
        raise ToolError(str(list(WEATHER)))

    return match_city


def _by_closeness(cutoff: float) -> dict[str, str]:
    return {
        "def match_city": "from difflib import get_close_matches\ndef match_city",
        "name in one_letter_missing": f"get_close_matches(name, WEATHER, 1, {cutoff}) == [city]",
    }


samples(
    "match-a-city",
    right=[with_difflib, _by_closeness(0.9), {"join(WEATHER)": "join(CHINESE_NAMES)"}],
    wrong=[
        ("match_city('Yangzhou')", _by_closeness(0.85)),
        ("match_city('Changzhou')", {"name == city": "city.lower() in name.lower()"}),
        ("final 市", {'.removesuffix("市")': ""}),
        ("small typo", {"name in one_letter_missing": 'name + city == "ShenzenShenzhen"'}),
        ("list the cities", {"join(WEATHER)": "join([])"}),
    ],
)


def in_python():
    def find_notes(db, word):
        notes = [text for (text,) in db.execute("select * from notes order by text")]
        return [note for note in notes if word.casefold() in note.casefold()]

    return find_notes


def with_escapes():
    def find_notes(db, word):
        word = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        rows = db.execute("select text from notes where text like ? escape '!'", [f"%{word}%"])
        return [text for (text,) in rows]

    return find_notes


TEST = "instr(lower(text), lower(?)) > 0"

samples(
    "literal-search",
    right=[in_python, with_escapes],
    wrong=[
        ("every note", {"> 0": "> 0 limit 1"}),
        ("every note", {"> 0": "> 0 limit 5"}),
        ("every note", {"> 0": "> 1"}),
        ("percent sign", {TEST: "text like '%' || ? || '%'"}),
        ("stands for itself", {TEST: "lower(text) glob '*' || lower(?) || '*'"}),
        ("letter case", {"lower(text), lower(?)": "text, ?"}),
        ("apostrophe", {"query, [word]": """query.replace("?", f"'{word}'")"""}),
        ("list of the notes", {"for (text,) in": "for text in"}),
    ],
)
