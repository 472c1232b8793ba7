from sample_answers import samples

samples(
    "judge-the-state",
    right=[{"before | wanted": "{**before, **wanted}"}],
    wrong=[
        ("another order", {"after == before | wanted": "wanted.items() <= after.items()"}),
        ("was not made", {"after == before | wanted": "after in (before, before | wanted)"}),
        (
            "as they are",
            {"return after == before | wanted": "before |= wanted; return after == before"},
        ),
        ("True or False", {"return after": "after"}),
    ],
)


samples(
    "find-the-order",
    right=[{"lower": "casefold"}, {"{found}": "{' 或 '.join(found)}"}],
    wrong=[
        ("only the numbers that fit", {"which: {found}": "which: {orders}"}),
        ("upper or lower", {"words.lower()": "words"}),
        ("part of", {"lower() in order": "lower() == order"}),
        ("several", {"len(found) > 1": "False"}),
        ("their numbers", {": {found}": "."}),
        ("none fits", {'raise ToolError("No': 'return ("No'}),
    ],
)


samples(
    "once-and-always",
    right=[{"return sum": "return [sum", "len(always)": "len(always)]"}],
    wrong=[
        ("second fraction", {"all(task)": "any(task)"}),
        ("second fraction", {"len(always)": "len(tries)"}),
        ("first fraction", {"len(tries)": "len(results)"}),
        ("two numbers", {", sum(always) / len(always)": ""}),
    ],
)
