from sample_answers import samples

samples(
    "type-the-answer",
    right=[{"int = Field(ge=1, le=3)": "Literal[1, 2, 3]"}, {"| None": "| None = None"}],
    wrong=[
        ("may be None", {" | None": ""}),
        ("three words", {'Literal["late", "broken", "other"]': "str"}),
        ("from 1 to 3", {", le=3": ""}),
        ("whole number", {"int =": "float ="}),
        ("required", {"Field(": "Field(1, "}),
    ],
)


samples(
    "find-the-made-up",
    right=[
        {"lower": "casefold"},
        {"[key for": "sorted(key for", "email.lower()]": "email.lower())"},
    ],
    wrong=[
        ("upper or lower", {"value.lower()": "value"}),
        ("not text", {" if isinstance(value, str)": "", "value.lower": "str(value).lower"}),
        ("the keys", {"[key for": "[value for"}),
    ],
)


samples(
    "force-once",
    right=[{'{"tool_choice": choice}': "dict(tool_choice=choice)"}],
    wrong=[
        ("force the named", {'"name": name': '"name": "get_weather"'}),
        ("force the named", {": choice}": ': "required"}'}),
        ("finished", {".run()": ""}),
        (
            "only the first",
            {"    return": '    chat.request_options = {"tool_choice": choice}\n    return'},
        ),
    ],
)
