from sample_answers import samples

samples(
    "both-errors",
    right=[
        {"return sum": "return [sum", "len(unneeded)": "len(unneeded)]"},
        {
            "return sum": 'return {"right": sum',
            "), sum": '), "false": sum',
            "len(unneeded)": "len(unneeded)}",
        },
        {
            "def rates": "from fractions import Fraction\ndef rates",
            "sum(needed) / len(needed)": "Fraction(sum(needed), len(needed))",
        },
    ],
    wrong=[
        ("wrong tool", {"called == expected": "called is not None"}),
        ("second fraction", {"len(unneeded)": "len(pairs)"}),
        ("first fraction", {"len(needed)": "len(pairs)"}),
        ("first fraction", {"sum(needed)": "100 * sum(needed)"}),
    ],
)


samples(
    "hard-questions",
    right=[
        {"In what order do the planets come?": "英文order是什么意思？"},
        {"In what order do the planets come?": "How are the planets ORDERED?"},
        {'("Good morning!", None)': '["Rain in Beijing?", "get_weather"]'},
    ],
    wrong=[
        ('say "order"', {"what order": "what sequence"}),
        ('say "order"', {"what order": "what border"}),
        ("without saying", {"my parcel": "my order", "B200": "Order B200"}),
        ("six", {'    ("Good morning!", None),\n': ""}),
        ("six", {"Good morning!": "What size is A4 paper?"}),
        ("still a `...`", {'("Good morning!", None)': "..."}),
        ("each label", {'morning!", None': 'morning!", "None"'}),
    ],
)


def in_other_words():
    my_description = (
        "Look up an order by its number. Use when the user asks about delivery rather than weather."
    )
    return my_description


def in_another_language():
    my_description = "Sucht eine Bestellung."
    return my_description


def only_spaces():
    my_description = "  "
    return my_description


def as_it_was():
    my_description = "Look up an order."
    return my_description


samples(
    "improve-a-description",
    right=[in_other_words, in_another_language, {"Needs": "When will B200 get here? Needs"}],
    wrong=[
        ("not written", only_spaces),
        ("should be one text", {'when "\n': 'when ",\n'}),
        ("nothing to compare", as_it_was),
    ],
)
