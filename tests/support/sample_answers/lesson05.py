from sample_answers import samples

samples(
    "add-up-the-bill",
    right=[
        {
            " if step.usage": "",
            'step.usage["prompt_tokens"]': '(step.usage or {}).get("prompt_tokens", 0)',
        },
        {"if step.usage": 'if step.source in ("recorded", "live") and step.usage'},
    ],
    wrong=[
        ("TypeError", {" if step.usage": ""}),
        ("add up", {'step.usage["prompt_tokens"]': "sum(step.usage.values())"}),
        ("add up", {"sum(": "max("}),
        ("no usage", {"if step.usage": 'if step.source not in ("you", "program")'}),
    ],
)


samples(
    "what-if",
    right=[
        {"fork.pending[0].id": 'conversation.messages[2]["tool_call_id"]'},
        {"fork(2)": "fork(1).add(conversation.messages[1])"},
    ],
    wrong=[
        ("IndexError", {"fork(2)": "fork(3)"}),
        ("ran again", {"    fork.add(": "    fork.step() or ("}),
        ("asks the model again", {"return fork": "return fork.run()"}),
        ("old result", {"return fork": "return conversation.fork(3)"}),
        ("original", {"return fork": 'conversation.say("Really?")\n    return fork'}),
        ("your result", {": content}": ': "hail"}'}),
    ],
)

BY_HAND = """add({"role": "tool", "tool_call_id": "mine", "content": '{"sky": "thunderstorm"}'})"""

samples(
    "play-the-model",
    right=[{'{"city": "Guangzhou"}': """'{"city": "广州"}'""", "{sky}": "{sky.title()}"}],
    wrong=[
        ("quote the sky", {"{sky}": "dry"}),
        ("ask for Guangzhou", {'"Guangzhou"}': '"Beijing"}'}),
        ("never ran", {"step()": BY_HAND}),
        ("asks the model", {"step()": "run()"}),
        ("no answer yet", {'"assistant", "content"': '"user", "content"'}),
        ("Add this above your code: import json", {"import json": ""}),
    ],
)
