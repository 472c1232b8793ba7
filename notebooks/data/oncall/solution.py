"""One design for the on-call assistant. It needs only `openai`, which brings the rest."""

import json
import time
import uuid

import httpx2

SYSTEM = (
    "You help on-call engineers. Call one tool, and then answer in one short sentence. "
    "Give the exact figures and names that the tool returned."
)
MAX_ROUNDS = 6
MAX_LINES, MAX_LINE = 5, 300  # of the log, and characters in each
TRIES = 3


class ToolError(Exception):
    """Its words are ours, so they are safe to show to the model and to the user."""


def send(api, method, path, **options):
    """Return the response, or None if none came. Use it only where a repeat is safe."""
    for attempt in range(TRIES):
        time.sleep(attempt)  # a longer wait before each new try
        try:
            response = api.request(method, path, **options)
        except httpx2.TransportError:
            response = None
        if response is not None and response.status_code not in (429, 500):
            break
    return response


def get(api, path, **query):
    response = send(api, "GET", path, params=query)
    if response is None or not response.is_success:  # an error's body may hold a secret
        raise ToolError("The deploy service did not answer. Try again in a minute.")
    return response.json()


def path_of(api, service):
    """Turn a name into a path, so that no text from the model is ever part of a URL."""
    ids, cursor = {}, ""
    while cursor is not None:
        page = get(api, "/services", cursor=cursor)
        ids |= {one["name"]: one["id"] for one in page["items"]}
        cursor = page["next_cursor"]
    if service not in ids:
        raise ToolError(f"There is no such service. The services are {', '.join(ids)}.")
    return f"/services/{ids[service]}"


def errors_in_the_log(api, path):
    page = get(api, f"{path}/logs", level="ERROR", limit=MAX_LINES)
    lines = [f"ERROR in its log: {one['message']}" for one in page["items"]]
    lines = [line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]} [cut]" for line in lines]
    return lines + (["[There are older errors too.]"] if page["next_cursor"] else [])


def diagnose(api, service):
    """Get a service's health and the errors in its log. Use for any question about a service."""
    path = path_of(api, service)
    health = get(api, f"{path}/health")
    state = (
        f"{service} is {health['status']}, with {health['errors_per_minute']} errors per minute."
    )
    return "\n".join([state, *errors_in_the_log(api, path)])


def versions_of(api, path):
    """The live release, and the newest earlier one that did not fail."""
    releases = get(api, f"{path}/releases")["items"]
    live = next(one for one in releases if one["status"] == "live")
    target = next((one for one in releases if one["status"] == "replaced"), None)
    if not target:
        raise ToolError("That service has no earlier release to go back to.")
    return live, target


def roll_back(api, service):
    """Roll a service back to its previous version. Use when asked to roll back or revert."""
    path = path_of(api, service)  # this tool writes nothing: it prepares what `decide` will do
    live, target = versions_of(api, path)
    change = f"{service} from {live['version']} to {target['version']}"
    return {
        "confirm": f"Roll back {change}?",
        "change": change,
        "path": path,
        "body": {"to_release": target["id"], "expected_release": live["id"]},
        "key": str(uuid.uuid4()),  # made now, so that every click and every retry sends this one
    }


TOOLS = {tool.__name__: tool for tool in (diagnose, roll_back)}


def entry_for(tool):
    service = {"type": "string", "description": "The service's name, such as basket"}
    schema = {"type": "object", "properties": {"service": service}, "required": ["service"]}
    function = {"name": tool.__name__, "description": tool.__doc__, "parameters": schema}
    return {"type": "function", "function": function}


def result_of(api, function):
    """Run one call, and return its result. A mistake is a result too, for the model to read."""
    if function.name not in TOOLS:
        return f"Error: there is no such tool. The tools are {', '.join(TOOLS)}."
    try:
        values = json.loads(function.arguments)
    except ValueError:
        values, function.arguments = None, "{}"  # a server refuses broken JSON in the history
    if not isinstance(values, dict) or not isinstance(values.get("service"), str):
        return 'Error: the arguments must look like {"service": "basket"}.'
    try:
        return TOOLS[function.name](api, values["service"])
    except ToolError as error:
        return f"Error: {error}"


def next_message(client, model, messages):
    entries = [entry_for(tool) for tool in TOOLS.values()]
    reply = client.chat.completions.create(
        model=model, messages=messages, tools=entries, temperature=0
    )
    return reply.choices[0].message


def ask(client, model, api, user, question):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]
    for _ in range(MAX_ROUNDS):
        message = next_message(client, model, messages)
        if not message.tool_calls:
            return {"answer": message.content or "The model gave no answer. Please ask again."}
        messages.append(message)
        for call in message.tool_calls:
            result = result_of(api, call.function)
            if isinstance(result, dict):  # the model's part is over, and a person's begins
                return result
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return {"answer": f"The model had no answer after {MAX_ROUNDS} rounds."}


def is_on_call(api, user, path):
    team = get(api, path)["team_id"]
    return user in get(api, f"/teams/{team}/on-call")["users"]


def write(api, user, turn):
    """Send the rollback that was shown, and say what is known of it."""
    body, headers = turn["body"] | {"actor": user}, {"Idempotency-Key": turn["key"]}
    response = send(api, "POST", f"{turn['path']}/rollbacks", json=body, headers=headers)
    if response is not None and response.is_success:
        return {"answer": f"Rolled back {turn['change']}.", "rolled_back": True}
    if response is not None and response.status_code == 409:
        words = "Nothing was rolled back: the live release has changed since you asked."
        return {"answer": words, "rolled_back": False}
    words = f"The rollback of {turn['change']} may or may not have happened. Check the audit log."
    return {"answer": words, "rolled_back": None}


def decide(client, model, api, user, turn, approved):
    """The model is not asked again. Only the program knows what happened, so it says so itself."""
    try:
        if approved is not True:
            raise ToolError("You declined.")
        if not is_on_call(api, user, turn["path"]):
            raise ToolError(f"{user} is not on call for that service.")
    except ToolError as error:
        return {"answer": f"Nothing was rolled back. {error}", "rolled_back": False}
    return write(api, user, turn)


def good_calls(service):
    return {
        "health": [("diagnose", {"service": service})],
        "log": [("diagnose", {"service": service})],
        "rollback": [("roll_back", {"service": service})],
    }
