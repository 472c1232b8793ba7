from sample_answers import samples


def with_one_try():
    import json

    def safe_result(functions, name, arguments):
        try:
            return str(functions[name](**json.loads(arguments)))
        except Exception:
            return f"Error: check the call. Tools: {list(functions)}"

    return safe_result


LAST = "    except Exception"

samples(
    "harden-the-loop",
    right=[with_one_try, {"**values))": "**values), default=str)"}],
    wrong=[
        ("own message", {"{type(error).__name__}": "{error}"}),
        (
            "own message",
            {LAST: f'    except TypeError as e:\n        return f"Error: {{e}}"\n{LAST}'},
        ),
        ("raises still crashes", {"except Exception": "except TypeError"}),
        ('"Error: …"', {"Error: the arguments": "The arguments"}),
        ("as text", {"json.dumps": ""}),
        ("as text", {"**values": "*values.values()"}),
        ("list the real tools", {"join(functions)": "join([])"}),
        ("import json", {"import json": "", "except ValueError": "except Exception"}),
    ],
)


def _in_the_body(line: str) -> dict[str, str]:
    test = "if not scores or min(scores) < 0 or max(scores) > 10:"
    return {
        "list[Score]": "list[int]",
        ", Field(min_length=1)": "",
        "    return": f"    {test}\n        {line}\n    return",
    }


SKIPPING = 'return f"Some were skipped: {sum(n for n in scores if 0 <= n <= 10) / 2}"'
RAISING = _in_the_body('raise ToolError("Send scores from 0 to 10.")')

samples(
    "close-the-gaps",
    right=[
        RAISING | {"@tool": "from toollab import ToolError\n@tool"},
        _in_the_body('return "Error: send one or more scores from 0 to 10."'),
        {"sum(scores) / len(scores)": '{"average": round(sum(scores) / len(scores), 1)}'},
    ],
    wrong=[
        ("from toollab import ToolError", RAISING),
        ("ValueError", _in_the_body('raise ValueError("Send scores from 0 to 10.")')),
        ("empty list", _in_the_body("return 0")),
        ("empty list", {", Field(min_length=1)": ""}),
        ("outside 0 to 10", _in_the_body(SKIPPING)),
        ("should be allowed", {"ge=0": "gt=0"}),
        ("the average", {" / ": " // "}),
    ],
)


def by_position():
    def diagnose(conversation, name):
        names = [asked.name for step in conversation.steps for asked in step.calls]
        results = [step.result for step in conversation.steps if step.result]
        ran = [
            not result.is_error
            for called, result in zip(names, results, strict=True)
            if called == name
        ]
        if name not in conversation.tools:
            return "not offered"
        return "ran" if any(ran) else "failed" if ran else "not asked for"

    return diagnose


samples(
    "read-the-log",
    right=[by_position],
    wrong=[
        ("one success", {"all(": "any("}),
        ("one success", {"in results)": "in results[-1:])"}),
        ("another tool", {" if c.name == name": ""}),
        ("another tool", {'message.get("tool_call_id") in ids': "step.result"}),
        ("raised AttributeError", {"c.name": "c.function.name"}),
        ("any call in a reply", {"step.calls if": "step.calls[:1] if"}),
        ("the name that it is given", {"== name": '== "get_weather"'}),
    ],
)
