from sample_answers import samples


def by_rank(get_current_time, order_status, refund_order):
    def tools_for(role):
        ranks = {"guest": 1, "customer": 2, "staff": 3}
        return (get_current_time, order_status, refund_order)[: ranks.get(role, 0)]

    return tools_for


def with_one_list_for_all(get_current_time, order_status, refund_order):
    offered = [get_current_time]

    def tools_for(role):
        if role in ("customer", "staff"):
            offered.append(order_status)
        if role == "staff":
            offered.append(refund_order)
        return offered

    return tools_for


samples(
    "tools-by-role",
    right=[by_rank, {"    guest =": "    role = role.lower()\n    guest ="}],
    wrong=[
        ("unknown role", {"role, guest)": 'role, guest if role == "guest" else customer)'}),
        (
            "unknown role",
            {'{"customer"': '{"guest": guest, "customer"', ".get(role, guest)": "[role]"},
        ),
        ("staff should", {"[*guest, ": "["}),
        ("customer should", with_one_list_for_all),
        ("tools themselves", {"refund_order]": '"refund_order"]'}),
    ],
)


def with_a_loop():
    def insist(chat, question, name):
        conversation = chat.start(question)
        for _ in range(2):
            if name in [asked.name for step in conversation.run().steps for asked in step.calls]:
                return conversation
            conversation.say(f"请调用{name}")
        raise RuntimeError

    return insist


samples(
    "insist",
    right=[with_a_loop],
    wrong=[
        ("that very tool", {"asked.name == name": "True"}),
        ("name the tool", {"use {name}": "use it"}),
        ("name the tool", {"use {name}": "use get_weather"}),
        ("RuntimeError", {"raise RuntimeError": "print"}),
        ("same conversation", {"conversation.say(": "conversation = chat.start("}),
        ("ask the question", {"ask(question)": 'ask("Is it raining?")'}),
        ("finished conversation", {"step.calls)": "step.calls[:1])"}),
    ],
)


def with_the_lessons_prompt(system_prompt):
    def prompt_with_rules(tools, rules):
        names = [each.name for each in tools]
        return " ".join([system_prompt(tools), *(rules[name] for name in rules if name in names)])

    return prompt_with_rules


samples(
    "rules-follow-tools",
    right=[with_the_lessons_prompt],
    wrong=[
        ("not on offer", {"*lines]": "*lines, *rules.values()]"}),
        ("every tool", {"in tools]": "in tools if each.name in rules]"}),
        ("KeyError", {".get(each.name, '')": "[each.name]"}),
        ("rule is missing", {"get(each.name,": "get(each,"}),
    ],
)
