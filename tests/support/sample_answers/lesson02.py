from sample_answers import samples

samples(
    "answer-a-call",
    right=[
        {'"tool",': '"tool", "name": asked.function.name,', "(value)": "(value, indent=2)"},
        {"json.dumps(value)": "str(value)"},
    ],
    wrong=[
        ("must be text", {"json.dumps(value)": "value"}),
        ("call's id", {"asked.id": "asked.function.name"}),
        ("function's result", {"json.dumps(value)": "asked.function.arguments"}),
        ("run the named function", {"asked.function.name": '"get_current_time"'}),
    ],
)

CALLS = "choice.message.tool_calls"

samples(
    "next-move",
    right=[{CALLS: f"len({CALLS} or []) > 0"}],
    wrong=[
        ("even when", {CALLS: 'choice.finish_reason == "tool_calls"'}),
        ("empty list", {CALLS: f"{CALLS} is not None"}),
        ("text as well", {CALLS: "not choice.message.content"}),
        ("nothing to run", {CALLS: f'{CALLS} or choice.finish_reason == "tool_calls"'}),
        ("must not run", {'"length"': f'"length" and not {CALLS}'}),
    ],
)


def with_a_while_loop(send, answer_call):
    def run_loop(model, question, max_rounds=5):
        history = [{"role": "system", "content": "Help."}, {"role": "user", "content": question}]
        while max_rounds:
            max_rounds -= 1
            history.append(reply := send(model, history).message)
            history += [answer_call(asked) for asked in reply.tool_calls or []]
            if history[-1] is reply:
                return reply.content
        raise RuntimeError

    return run_loop


RAISE = 'raise RuntimeError(f"No answer after {max_rounds} rounds.")'

samples(
    "write-the-loop",
    right=[with_a_while_loop, {RAISE: f"{RAISE}\n    return ..."}],
    wrong=[
        ("should raise a RuntimeError", {RAISE: "return ..."}),
        ("still a `...`", {RAISE: "return ..."}),
        ("hold the question", {": question}": ': "What time is it?"}'}),
        ("refused", {"messages.append(message.to_dict())": "pass"}),
        ("refused", {"in message.tool_calls:": "in message.tool_calls[:1]:"}),
        (
            "all the results",
            {"messages.append(message.": "del messages[1:]; messages.append(message."},
        ),
        ("exactly max_rounds", {"for _ in range(max_rounds)": "while True"}),
        ("exactly max_rounds", {"range(max_rounds)": "range(5)"}),
        ("no calls", {"not message.tool_calls": "message.tool_calls is None"}),
        ("text as well", {"not message.tool_calls": "message.content"}),
        ("answer_call is not right", {"def run_loop": "answer_call = lambda _: ...\ndef run_loop"}),
    ],
)
