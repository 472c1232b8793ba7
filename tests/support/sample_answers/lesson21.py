from sample_answers import samples

samples(
    "chance-of-a-call",
    right=[{'get("<tool_call>", 0)': 'get("<tool_call>") or 0.0'}],
    wrong=[
        ("even if", {'alternatives.get("<tool_call>", 0)': "chance"}),
        ("not listed", {'.get("<tool_call>", 0)': '["<tool_call>"]'}),
    ],
)


samples(
    "spot-a-guess",
    right=[{".index(value)": ".find(value)"}],
    wrong=[
        ("only the tokens", {"chances[start : start + len(value)]": "chances"}),
        ("lowest", {"min(chances[start : start + len(value)])": "chances[start]"}),
    ],
)


samples(
    "turn-the-temperature",
    right=[{"chance ** (1 / temperature)": "pow(chance, temperature**-1)"}],
    wrong=[
        ("add up to 1", {" / sum(weights.values())": ""}),
        ("power", {"(1 / temperature)": "temperature"}),
        ("power", {"** (1 / temperature)": "/ temperature"}),
    ],
)


samples(
    "be-the-parser",
    right=[{"except ValueError": "except json.JSONDecodeError"}],
    wrong=[
        ("every call", {".*?": ".*"}),
        ("not JSON", {"continue": "break"}),
        ("between the tags", {", re.DOTALL": ""}),
    ],
)
