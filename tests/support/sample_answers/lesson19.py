from sample_answers import samples

samples(
    "check-inside",
    right=[{"run(arguments)": "run(json.dumps(arguments))"}],
    wrong=[
        ("by position", {"*values, **named": "**named"}),
        ("must not run", {"return function": "return a_tool"}),
        ("ToolError", {"raise ToolError": "return str"}),
        ("that content", {"ToolError(result.content)": "ToolError(str(result.exception))"}),
        ("content", {"return result.content": "return result"}),
    ],
)


samples(
    "ask-inside",
    right=[{"(name, arguments)": "(name, dict(arguments))"}],
    wrong=[
        ("must not run", {"is not True": "== False"}),
        ("must not run", {"approve(name, arguments) is not True": "not approve(name, arguments)"}),
        ("by position", {"*values, **named": "**named"}),
        ("once, first", {"(name, arguments)": "(name, named)"}),
        ("missing 1 required", {"(name, arguments)": "(arguments)"}),
        ("once, first", {"approve(name, arguments)": "bool(1)"}),
        ("once, first", {"approve(name,": 'approve("refund",'}),
        ("ToolError", {"raise ToolError": "return str"}),
        ("must not run", {"raise ToolError": "function(**arguments); raise ToolError"}),
    ],
)


samples(
    "limit-inside",
    right=[{"calls >= most": "calls == most"}],
    wrong=[
        ("by position", {"*values, **named": "**named"}),
        ("past the limit", {">=": ">"}),
        ("within the limit", {"calls = 0": "calls = 1"}),
        (
            "fails counts",
            {
                "calls += 1": "got = function(*values, **named); calls += 1",
                "return function(*values, **named)": "return got",
            },
        ),
        ("count of its own", {"calls = 0": "global calls; calls = 0", "nonlocal": "global"}),
    ],
)
