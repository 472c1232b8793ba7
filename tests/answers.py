"""For each exercise: a correct answer that is not the solution, and likely wrong ones.

A wrong answer is the solution with one edit: (old, new, words that the verdict must hold).
"""

OTHER = {
    "who-does-what": """
who = {"words the final answer": "Model", "runs the function": " Program",
       "chooses the arguments": "MODEL", "decides which tools are on offer": "program"}""",
    "offer-the-clock": """
def ask_the_time(c):
    return c.start("Time, please?", [get_current_time]).run()""",
    "first-tool": '''
@tool
def to_fahrenheit(celsius: float):
    """Gives degrees Fahrenheit, whenever an American asks."""
    return {"fahrenheit": round(1.8 * celsius + 32, 1)}''',
    "read-the-arguments": """
def zone_of(call):
    zone = json.loads(call.function.arguments).get("timezone", "")
    return zone if zone and not zone.isspace() else "Asia/Shanghai"
""",
    "define-the-weather": """
weather = {"name": "get_weather", "description": "查询城市今天的天气。当用户询问天气时使用。",
    "parameters": {"type": "object", "additionalProperties": False, "required": ["city"],
    "properties": {"unit": {"enum": ["fahrenheit", "celsius"]},
                   "city": {"type": "string", "description": "城市"}}}}""",
    "bind-a-function": """
form = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
order_tool = Tool(ToolDefinition(name="track", description="Tracks a parcel if it is late.",
    input_schema=form), lambda order_id: "packing")""",
    "answer-a-call": """
def answer_call(c):
    text = json.dumps(FUNCTIONS[c.function.name](**json.loads(c.function.arguments)), indent=2)
    return dict(content=text, role="tool", name=c.function.name, tool_call_id=c.id)""",
    "next-move": """
def next_move(c):
    return {"length": "cut off"}.get(c.finish_reason, ["answer", "run tools"][bool(c.message.tool_calls)])""",
    "write-the-loop": """
def run_loop(model, question, max_rounds=5):
    history = [{"role": "user", "content": question}]
    while max_rounds:
        max_rounds -= 1
        history.append(reply := send(model, history).message)
        history += [answer_call(c) for c in reply.tool_calls or []]
        if history[-1] is reply:
            return reply.content
    raise RuntimeError("stuck")""",
    "required-names": """
def required_names(f):
    return tuple(k for k, p in inspect.signature(f).parameters.items() if p.default == inspect.Parameter.empty)""",
    "decorate-the-weather": """
def wx(city: str = Field(description="Where")):
    return WEATHER[city]["sky"]
wx = tool(wx, name="get_weather", description="Today's sky. Call it if the user is going out.")""",
    "keep-the-promise": '''
from toollab import ToolError
@tool
def draw(count: int = 3):
    """Draw."""
    if count not in range(1, 6):
        raise ToolError("1 to 5")
    return ["?"] * count''',
    "type-the-refund": '''
import enum
Reason = enum.StrEnum("Reason", "damaged late")
@tool
def refund(order_ids: list[str], reason: Reason, percent: int = Field(100, gt=0, lt=101)):
    """Refund."""
    return f"{percent}% back"''',
    "ask-dont-guess": """
def trusted_city(question, arguments):
    if (city := arguments.get("city")) and question.casefold().count(city.casefold()):
        return city""",
    "make-it-strict": '''
from typing import TypedDict
Line = TypedDict("Line", {"name": str, "quantity": int})
def count_items(items: list[Line]):
    """Count."""
    return sum(line["quantity"] for line in items)''',
    "add-up-the-bill": """
def tokens_sent(c):
    return sum((s.usage or {}).get("prompt_tokens", 0) for s in c.steps)""",
    "what-if": """
def what_if(c, content):
    return c.fork(2).add({**c.messages[2], "content": content})""",
    "play-the-model": """
def play_the_model(c):
    c.add({"role": "assistant", "content": "Hm.", "tool_calls": [call("get_weather", '{"city": "广州"}')]})
    return c.step().add({"role": "assistant", "content": "Yes: a Thunderstorm."})""",
    "suggest-a-zone": """
import difflib
def suggest(zone):
    if zone not in ZONES:
        raise ToolError(f"No {zone}; perhaps {difflib.get_close_matches(zone, sorted(ZONES))}")
    return zone""",
    "allow-the-offices": """
def office_zone(zone):
    proper = {z.casefold(): z for z in ["Asia/Shanghai", "Europe/London", "America/New_York"]}
    try:
        return proper[zone.casefold()]
    except KeyError:
        raise ToolError(str(list(proper.values()))) from None""",
    "no-silent-fallback": '''
from typing import Literal
@tool
def temperature(city: Literal["Beijing", "Shanghai", "Chengdu"]):
    """Temperature."""
    return {"celsius": {"Beijing": 31, "Shanghai": 29, "Chengdu": 24}[city]}''',
    "harden-the-loop": """
import json
def safe_result(functions, name, arguments):
    try:
        return str(functions[name](**json.loads(arguments)))
    except Exception:
        return f"Error: check the call. Tools: {list(functions)}"
""",
    "close-the-gaps": '''
from toollab import ToolError
@tool
def average(scores: list[int]):
    """Average."""
    if not scores or min(scores) < 0 or max(scores) > 10:
        raise ToolError("Send scores from 0 to 10.")
    return sum(scores) // len(scores)''',
    "read-the-log": """
def diagnose(c, name):
    names = [x.name for s in c.steps for x in s.calls]
    ran = [not r.is_error for n, r in zip(names, [s.result for s in c.steps if s.result]) if n == name]
    return "not offered" if name not in c.tools else "ran" if any(ran) else "failed" if ran else "not asked for"
""",
    "basket": """
class Basket:
    def __init__(self):
        self.text = ""
    @tool(name="add_item", description="Add.")
    def put(self, item: str):
        self.text += item + " "
    @tool(description="List.")
    def list_items(self):
        return self.text""",
    "aware-alarm": '''
from toollab import ToolError
@tool
def set_alarm(at: datetime):
    """Alarm."""
    if at.tzinfo is None:
        raise ToolError("Add the offset.")''',
    "build-from-data": '''
from typing import Literal
def count_tool(banks):
    @tool
    def size(bank: Literal[tuple(banks)]):
        """Size."""
        return {"questions": len(banks[bank])}
    return size''',
    "tools-by-role": """
def tools_for(role):
    ranks = {"guest": 1, "customer": 2, "staff": 3}
    return (get_current_time, order_status, refund_order)[: ranks.get(role, 0)]""",
    "insist": """
def insist(chat, question, name):
    c = chat.start(question)
    for _ in range(2):
        if name in [x.name for s in c.run().steps for x in s.calls]:
            return c
        c.say("Call " + name)
    raise RuntimeError""",
    "rules-follow-tools": """
def prompt_with_rules(tools, rules):
    names = [t.name for t in tools]
    return " ".join(names + [rule for name, rule in rules.items() if name in names])""",
    "trim-honestly": """
def first_five(xs):
    return dict(total=len(xs), items=[x for x, _ in zip(xs, range(5))], note="Ask for less.")""",
    "match-a-city": """
from difflib import SequenceMatcher
from toollab.course import CHINESE_NAMES
def match_city(text):
    for chinese, city in CHINESE_NAMES.items():
        if chinese in text or SequenceMatcher(None, text.strip().lower(), city.lower()).ratio() > 0.9:
            return city
    raise ToolError(str(list(WEATHER)))""",
    "literal-search": """
def find_notes(db, word):
    return [t for (t,) in db.execute("select * from notes") if word.lower() in t.lower()]""",
    "plan-the-batches": """
from itertools import groupby
def batches(names, reads):
    groups = groupby(names, reads.__contains__)
    return [b for is_read, g in groups for b in ([list(g)] if is_read else [[n] for n in g])]""",
    "safe-to-repeat": """
def send_receipt(outbox, order_id):
    new = order_id not in outbox
    outbox.extend([order_id] * new)
    return {"sent_now": new}""",
    "join-the-pieces": """
def join_pieces(pieces):
    return [[p["function"]["name"], "".join(q["function"]["arguments"] for q in pieces if q["index"] == p["index"])]
            for p in pieces if "id" in p]""",
    "both-errors": """
def rates(pairs):
    none = sum(e is None for e, _ in pairs)
    return [sum(e == c != None for e, c in pairs) / (len(pairs) - none), 1 - pairs.count((None, None)) / none]""",
    "hard-questions": """
my_questions = [[f"Track A10{n}", "get_order"] for n in range(4)] + [["Order! Order!", None], ["Hi", None]]""",
    "improve-a-description": """
my_description = "Tracks a parcel, given its id. Call it if one is late. Read-only."
""",
    "allowed-fields": """
def customer_view(record):
    return "{name} of {city}".format(**record)""",
    "check-the-owner": """
class OrderDesk:
    def __init__(self, orders, customer):
        self.mine = {k: o.item for k, o in orders.items() if o.customer == customer}
    @tool(description="Look up.")
    def get_order(self, order_id: str):
        if order_id not in self.mine:
            raise ToolError("Not found.")
        return self.mine[order_id]""",
    "calculator": """
def value_of(node):
    match node:
        case ast.Constant(int(n) | float(n)): return n
        case ast.UnaryOp(ast.USub(), a): return -value_of(a)
        case ast.BinOp(a, ast.Add(), b): return value_of(a) + value_of(b)
        case ast.BinOp(a, ast.Sub(), b): return value_of(a) - value_of(b)
        case ast.BinOp(a, ast.Mult(), b): return value_of(a) * value_of(b)
        case ast.BinOp(a, ast.Div(), b): return value_of(a) / value_of(b)
    raise ToolError("No.")""",
    "serve-a-tool": """
from mcp.server import MCPServer
def order_server():
    def status(order_id: str) -> dict:
        return {"status": {"A100": "shipped"}.get(order_id, "unknown")}
    server = MCPServer("mine", log_level="CRITICAL")
    server.add_tool(status, name="order_status", description="Tracks a parcel when it is late.")
    return server""",
    "guard-the-writes": """
def guarded(tools, reads):
    return (t if t.name in reads else tool(t, needs_approval=True) for t in tools)""",
    "notice-a-change": """
def changed(tools, approved):
    return {t.name for t in tools if t.definition not in approved.values()}""",
    "call-the-service": """
from urllib.parse import quote
def ask_assistant(url, message):
    reply = httpx2.get(url + "/chat?message=" + quote(message), trust_env=False)
    return reply.json().get("answer", "Please try again later.")""",
    "pass-the-review": '''
from typing import Annotated, Literal
@tool
def get_questions(count: Annotated[Literal[1, 2, 3, 4, 5], "How many"]) -> str:
    """Quiz the user on SQL, if they ask."""
    return " ".join(q.text for q in BANKS["sql"][:count])
delete_scores = tool(lambda: None, name="delete_scores", description="Wipe when told.", needs_approval=True)''',
    "another-dialect": """
from toollab import ToolResult
def tool_result(block, tools):
    found = tools.get(block["name"])
    r = found.run(block["input"]) if found else ToolResult("No such tool.", True)
    return dict(type="tool_result", tool_use_id=block["id"], content=r.content, is_error=r.is_error)""",
}

WRONG = {
    "who-does-what": [
        ('function": "program"', 'function": "model"', "cannot run"),
        ('answer": "model"', 'answer": "user"', "each answer is"),
    ],
    "offer-the-clock": [
        ("[get_current_time]", "[get_current_time()]", "DefinitionError"),
        ("[get_current_time]", '[tool(get_current_time, name="x")]', "not among"),
    ],
    "first-tool": [
        ("return celsius * 9 / 5 + 32", "print(celsius * 9 / 5 + 32)", "never sees a print"),
        (" + 32", "", "should come out as 212"),
        (" + 32", " + 32 + 1000", "should come out as"),
        (" Use when the user wants a temperature in Fahrenheit.", "", "when to use"),
    ],
    "read-the-arguments": [
        ('.get("timezone")', '["timezone"]', "omitted"),
        ('(zone or "").strip()', "zone", "spaces"),
    ],
    "define-the-weather": [
        ('["city"]', '["city", "unit"]', "city alone"),
        ('["city"]', "[]", "required"),
        ('"enum"', '"choices"', "enum"),
    ],
    "bind-a-function": [
        ("Tool(order_definition, order_status)", "order_definition", "runs nothing"),
        ('["order_id"]', "[]", "required"),
    ],
    "answer-a-call": [
        ("json.dumps(value)", "value", "must be text"),
        ("json.dumps(value)", "str(value)", "not str"),
        ("asked.id", "asked.function.name", "call's id"),
    ],
    "next-move": [
        ("choice.message.tool_calls", 'choice.finish_reason == "tool_calls"', "even when"),
        ("tool_calls else", "tool_calls is not None else", "empty list"),
    ],
    "write-the-loop": [
        ("messages.append(message.to_dict())", "pass", "refused"),
        ("in message.tool_calls:", "in message.tool_calls[:1]:", "refused"),
        ("for _ in range(max_rounds)", "while True", "exactly three"),
        ("raise RuntimeError", "return str", "RuntimeError"),
    ],
    "required-names": [
        ("is p.empty", "is None", "no default"),
        ("is p.empty", "in (p.empty, None)", "None or 0"),
    ],
    "decorate-the-weather": [
        ('(name="get_weather")', "", "name get_weather"),
        ('Annotated[str, "City name, such as Shenzhen"]', "str", "needs a description"),
    ],
    "keep-the-promise": [(" = 3", "", "optional"), (", Field(ge=1, le=5)", "", "refused")],
    "type-the-refund": [
        ("list[str]", "list", "items"),
        ("ge=1", "ge=0", "at least 1"),
        ("] = 100", "]", "enough"),
    ],
    "ask-dont-guess": [
        (".lower()", "", "letter case"),
        ("question.lower()", "question.lower().strip('?').split()", "Chinese"),
    ],
    "make-it-strict": [
        ("quantity: int", "quantity: float", "make 7"),
        ("item.quantity", 'item["quantity"]', "list of such"),
    ],
    "add-up-the-bill": [
        (" if step.usage", "", "TypeError"),
        ('step.usage["prompt_tokens"]', "sum(step.usage.values())", "250"),
    ],
    "what-if": [
        ("fork(2)", "fork(3)", "IndexError"),
        ("    fork.add(", "    fork.step() or (", "ran again"),
        ("return fork", "return fork.run()", "asks the model again"),
        ("return fork", "return conversation.fork(3)", "old result"),
    ],
    "play-the-model": [
        ("{sky}", "dry", "quote the sky"),
        ('"Guangzhou"}', '"Beijing"}', "ask for Guangzhou"),
    ],
    "suggest-a-zone": [
        ("ToolError", "ValueError", "ToolError"),
        ("    advice =", "    return close[0]\n    advice =", "ToolError"),
        (" if close else", " if True else", "no close match"),
    ],
    "allow-the-offices": [
        ("return office", "return zone", "properly spelled"),
        ("office.lower() == zone.lower()", "zone.lower() in office.lower()", "any other"),
    ],
    "no-silent-fallback": [
        ("raise ToolError", "return str", "needs a ToolError"),
        ("{', '.join(known)}", "them", "which cities"),
    ],
    "harden-the-loop": [
        ("{type(error).__name__}", "{error}", "own message"),
        ("except Exception", "except TypeError", "raises still crashes"),
    ],
    "close-the-gaps": [
        (", Field(min_length=1)", "", "empty list"),
        ("ge=0", "gt=0", "0 and 10 should"),
    ],
    "read-the-log": [
        ("all(", "any(", "corrected itself"),
        (" if c.name == name", "", "another tool"),
    ],
    "basket": [
        ("def __init__(self):\n        self.items = []", "items = []", "share"),
        ("    @tool\n", "", "with @tool"),
    ],
    "aware-alarm": [
        ("[AwareDatetime", "[str", "no offset"),
        ("AwareDatetime", "NaiveDatetime", "any offset"),
    ],
    "build-from-data": [
        ("list(banks)", "list(BANKS)", "banks it was given"),
        ("len(banks[bank])", "len(banks)", "number of questions"),
    ],
    "tools-by-role": [
        ("role, guest)", 'role, guest if role == "guest" else customer)', "unknown role"),
        ("[*guest, ", "[", "staff should"),
    ],
    "insist": [
        ("asked.name == name", "True", "that very tool"),
        ("use {name}", "use it", "name the tool"),
        ("raise RuntimeError", "print", "RuntimeError"),
    ],
    "rules-follow-tools": [
        ("*lines]", "*lines, *rules.values()]", "not on offer"),
        ("in tools]", "in tools if each.name in rules]", "every tool"),
    ],
    "trim-honestly": [
        ("len(items)", "len(items[:5])", "whole list"),
        ('"items": items[:5]', '"items": items[:4]', "first five"),
    ],
    "match-a-city": [(", cutoff=0.85", "", "another city"), ('.removesuffix("市")', "", "市")],
    "literal-search": [
        ("instr(lower(text), lower(?)) > 0", "text like '%' || ? || '%'", "percent sign"),
        ("lower(text), lower(?)", "text, ?", "letter case"),
    ],
    "plan-the-batches": [
        (" and planned[-1][0] in reads", "", "past a write"),
        ("name in reads and planned and planned[-1][0] in reads", "planned", "itself"),
    ],
    "safe-to-repeat": [
        ("already sent", "sent", "repeat"),
        ("order_id in outbox", "outbox", "another order"),
    ],
    "join-the-pieces": [
        ('piece["index"], piece', "0, piece", "stay apart"),
        ('arguments.get(index, "") + ', "", "joined"),
    ],
    "both-errors": [
        ("called == expected", "called is not None", "wrong tool"),
        ("len(unneeded)", "len(pairs)", "0.2"),
    ],
    "hard-questions": [
        ("what order", "what sequence", 'say "order"'),
        ("what order", "what border", 'say "order"'),
        ('    ("Good morning!", None),\n', "", "six"),
    ],
    "improve-a-description": [
        ("Needs the order number. ", "", "needs first"),
        (" Does not cancel or change anything.", "", "not for"),
        (
            "will arrive. Needs the order number. Does not cancel or change anything.",
            "has not arrived. Needs the order number.",
            "not for",
        ),
    ],
    "allowed-fields": [
        (
            '{"name": record["name"], "city": record["city"]}',
            '{k: v for k, v in record.items() if k not in ("phone", "password_hash")}',
            "added later",
        )
    ],
    "check-the-owner": [
        (" or order.customer != self.customer", "", "another's"),
        ("no order {order_id}.", "{bool(order)}", "differ"),
        ("!= self.customer", '!= "mei"', "their own"),
    ],
    "calculator": [
        (" and type(node.value) in (int, float)", "", "text should"),
        (" and isinstance(node.op, ast.USub)", "", "other operator"),
    ],
    "serve-a-tool": [
        ("def order_status", "def status", "no tool named"),
        (" Use when the user asks where a purchase is.", "", "when to use"),
    ],
    "guard-the-writes": [
        ("each.name not in reads", "not each.read_only", "whatever it claims"),
        ("each.name not in reads", "True", "should not need"),
    ],
    "notice-a-change": [
        ("approved.get(each.name) != each.definition", "each.name not in approved", "description"),
        (" != ", " is not ", "equal"),
    ],
    "call-the-service": [
        ('/chat", params={"message": message}', '/chat?message={message}"', "lost in the URL"),
        ("== 200", "", "KeyError"),
    ],
    "pass-the-review": [
        ("[question.text for", "[question for", "still leaks"),
        ("How many, 1 to 5", "How many", "dropped-keyword"),
        ("needs_approval", "read_only", "needs approval"),
    ],
    "another-dialect": [
        ('block["name"] in tools', "True", "unknown tool"),
        ('"tool_use_id"', '"tool_call_id"', "tool_use_id"),
        ("= result.content,", "= str(result.exception or result.content),", "reaches the model"),
    ],
}
