from sample_answers import samples

samples(
    "guard-it-yourself",
    right=[{"except ValidationError": "except ValueError"}],
    wrong=[
        (
            "own words",
            {"Exception:": "Exception as e:", '"Error: the tool failed."': "f'Error: {e}'"},
        ),
        ("nobody asked", {"request.needs_approval and ": ""}),
        ("must not run", {"is not True": "is False"}),
        ("must not run", {"approve(request) is not True": "not approve(request)"}),
        ("what is wrong", {'f"Error: {error}"': '"Error: bad arguments."'}),
    ],
)


samples(
    "responses-loop",
    right=[
        {"+= response.output": "+= [item.to_dict() for item in response.output]"},
        {
            "items += response.output": "items += [x for x in response.output if x not in calls]",
            "output = answer": "items.append(asked); output = answer",
        },
    ],
    wrong=[
        ("every item", {"items += response.output": "items += calls"}),
        ("call_id", {"asked.call_id": "asked.id"}),
        ("five", {"range(5)": "range(9)"}),
    ],
)


samples(
    "limit-the-spend",
    right=[{"else most": "else float('inf')"}],
    wrong=[
        ("beside it", {"costs = []": "global costs; costs = []"}),
        ("no usage", {"else most": "else 0"}),
        ("reached", {">= most": "> most"}),
        ("reached", {"sum(costs)": "max(costs, default=0)"}),
    ],
)
