from sample_answers import samples


def with_groupby():
    from itertools import groupby

    def batches(names, reads):
        planned = []
        for is_read, group in groupby(names, lambda name: name in reads):
            batch = list(group)
            planned += [batch] if is_read else [[name] for name in batch]
        return planned

    return batches


samples(
    "plan-the-batches",
    right=[with_groupby],
    wrong=[
        ("past a write", {" and planned[-1][0] in reads": ""}),
        ("itself", {"name in reads and planned and planned[-1][0] in reads": "planned"}),
        ("set that it is given", {"in reads": 'in {"time", "weather"}'}),
    ],
)


samples(
    "safe-to-repeat",
    right=[
        {'"already sent"': '{"sent_now": False}', '"sent"': '{"sent_now": True}'},
        {"if order_id": 'if f"Receipt {order_id}"', "(order_id)": '(f"Receipt {order_id}")'},
    ],
    wrong=[
        ("told which", {"already sent": "sent"}),
        ("told which", {'return "already sent"': "return"}),
        ("a new order", {"order_id in outbox": "outbox"}),
        ("a new order", {"in outbox": "in str(outbox)"}),
        ("no second receipt", {"in outbox": "in outbox[-1:]"}),
        ("no second receipt", {"in outbox": "is None"}),
    ],
)


def by_the_type_key():
    def join_pieces(pieces):
        calls = []
        for piece in pieces:
            if piece.get("type") == "function":
                calls.append([piece["function"]["name"], ""])
            else:
                calls[piece["index"]][1] += piece["function"]["arguments"]
        return calls

    return join_pieces


samples(
    "join-the-pieces",
    right=[by_the_type_key],
    wrong=[
        (
            "may repeat",
            {'get(index, "") +': 'get(index, "").removesuffix(function["arguments"]) +'},
        ),
        ("stay apart", {'piece["index"], piece': "0, piece"}),
        ("joined", {'arguments.get(index, "") + ': ""}),
        ("joined", {'function["arguments"]': 'function["arguments"].strip()'}),
        ("alternate", {'piece["index"],': 'len(names) - ("id" not in piece),'}),
        ("its own name", {"(names[index],": "(names[0],"}),
    ],
)
