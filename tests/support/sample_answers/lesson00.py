from sample_answers import samples

samples(
    "who-does-what",
    right=[{'"model"': '"Model"', '"program"': '" PROGRAM"'}],
    wrong=[
        ("cannot run", {'function": "program"': 'function": "model"'}),
        ("each answer is", {'answer": "model"': 'answer": "user"'}),
        ("still a `...`", {'answer": "model"': 'answer": ...'}),
    ],
)


samples(
    "offer-the-clock",
    right=[
        {"chat.ask": "chat.start", "])": "]).run()"},
        {"])": "]).answer"},
        {"[get_current_time]": '[tool(get_current_time, name="clock")]'},
    ],
    wrong=[
        ("without brackets", {"[get_current_time]": "[get_current_time()]"}),
        ("in a list", {"[get_current_time]": "get_current_time"}),
        ("no tool is on offer", {"[get_current_time]": "[]"}),
        ("no tool is on offer", {", tools=[get_current_time]": "", "?": "? Use the clock."}),
        ("nothing was asked", {"chat.ask": "chat.start"}),
        ("never gets the time", {"chat.ask": "chat.start", "])": "]).step()"}),
    ],
)

DOCSTRING = "Convert Celsius to Fahrenheit. Use when the user wants a temperature in Fahrenheit."
SUM = "celsius * 9 / 5 + 32"

samples(
    "first-tool",
    right=[
        {SUM: '{"fahrenheit": round(1.8 * celsius + 32, 1)}', DOCSTRING: "摄氏转华氏"},
        {SUM: 'f"{celsius}°C is {celsius * 1.8 + 32:.2f}°F"'},
        {"celsius": "degrees", DOCSTRING: "Convierte grados."},
    ],
    wrong=[
        ("never sees a print", {f"return {SUM}": f"print({SUM})"}),
        ("should come out as 212", {" + 32": ""}),
        ("should come out as 212", {" + 32": " + 32 + 1000"}),
        ("should come out as 82.4", {"/": "//"}),
        ("not written", {DOCSTRING: "TODO"}),
        ("still a `...`", {SUM: "..."}),
        ("needs @tool", {"@tool\n": ""}),
    ],
)
