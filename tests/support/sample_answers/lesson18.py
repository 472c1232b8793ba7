from sample_answers import samples

samples(
    "cut-before-a-question",
    right=[{"starts[-n:][0]": "starts[max(0, len(starts) - n)]"}],
    wrong=[
        ("asked twice", {"[place for": "[messages.index(message) for"}),
        ("system message", {"system + ": ""}),
        ("no system message", {' if message["role"] == "system"': ""}),
        ("fewer", {"starts[-n:][0]": "starts[-n]"}),
        ("nth last", {"starts[-n:][0]": "-4 * n"}),
    ],
)


samples(
    "empty-old-results",
    right=[{"dict(message)": "message.copy()"}],
    wrong=[
        ("as they are", {"dict(message)": "message"}),
        ("keep is 0", {"reversed(copies)": "copies", "[keep:]": "[:-keep]"}),
        ("the last", {"reversed(copies)": "copies"}),
    ],
)


def with_a_mark():
    from toollab import RoundLimitError, ToolError

    def delegate(chat, question, limit):
        try:
            text = chat.ask(question).answer
        except RoundLimitError:
            raise ToolError("助手没有找到答案。") from None
        return text if len(text) <= limit else text[: limit - 1] + "…"

    return delegate


samples(
    "delegate-safely",
    right=[{"chat.ask(question)": "chat.start(question).run()"}, with_a_mark],
    wrong=[
        ("at most", {"[:limit]": ""}),
        ("the answer", {".answer[:limit]": ""}),
        ("ToolError", {"raise ToolError": "raise ValueError"}),
        ("ask the question", {"ask(question)": 'ask("Help.")'}),
    ],
)
