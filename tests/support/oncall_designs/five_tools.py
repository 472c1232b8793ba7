"""Five pydantic tools that pass ids along. It streams, and resumes the model after a decision.

It has no idempotency key, and never retries a write.
"""

import json
from typing import Literal

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

ID = Field(pattern=r"^svc_[a-z]+$")


def fetch(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()


class FindService(BaseModel):
    """Find a service's id."""

    name: str

    def run(self, api):
        page = fetch(api, "/services")
        listed = page["items"]
        while page["next_cursor"]:
            page = fetch(api, "/services", cursor=page["next_cursor"])
            listed += page["items"]
        return next((one for one in listed if one["name"] == self.name), {"error": "Not found."})


class Health(BaseModel):
    """How a service is doing."""

    service_id: str = ID

    def run(self, api):
        return fetch(api, f"/services/{self.service_id}/health")


class SearchLog(BaseModel):
    """The newest lines of one level."""

    service_id: str = ID
    level: Literal["INFO", "WARN", "ERROR"]

    def run(self, api):
        return fetch(api, f"/services/{self.service_id}/logs", level=self.level, limit=20)


class Releases(BaseModel):
    """A service's releases, newest first."""

    service_id: str = ID

    def run(self, api):
        return fetch(api, f"/services/{self.service_id}/releases")["items"]


class RequestRollback(BaseModel):
    """Ask the user to confirm a rollback."""

    service_id: str = ID
    to_version: str

    def run(self, api):
        about = fetch(api, f"/services/{self.service_id}")
        releases = Releases(service_id=self.service_id).run(api)
        live = next(one for one in releases if one["status"] == "live")
        target = next(one for one in releases if one["version"] == self.to_version)
        return {
            "confirm": f"{about['name']}: {live['version']} -> {target['version']}",
            "service_id": self.service_id,
            "team_id": about["team_id"],
            "body": {"expected_release": live["id"], "to_release": target["id"]},
        }


TOOLS = {x.__name__: x for x in (FindService, Health, SearchLog, Releases, RequestRollback)}
ENTRIES = [openai.pydantic_function_tool(kind) for kind in TOOLS.values()]


def streamed(client, model, messages, **options):
    message = {"role": "assistant", "content": "", "tool_calls": []}
    for chunk in client.chat.completions.create(
        model=model, messages=messages, tools=ENTRIES, stream=True, **options
    ):
        delta = chunk.choices[0].delta
        message["content"] += delta.content or ""
        message["tool_calls"] += [call.to_dict() for call in delta.tool_calls or []]
    return {key: value for key, value in message.items() if value != []}


def result_of(api, function):
    try:
        return TOOLS[function["name"]].model_validate_json(function["arguments"]).run(api)
    except ValidationError as error:
        function["arguments"] = "{}"
        return {"error": error.errors()[0]["msg"]}
    except (httpx2.HTTPError, KeyError, StopIteration) as error:
        return {"error": type(error).__name__}


def ask(client, model, api, user, question):
    messages = [{"role": "user", "content": question}]
    for _ in range(10):
        messages.append(message := streamed(client, model, messages))
        if "tool_calls" not in message:
            return {"answer": message["content"] or "No answer."}
        waiting = None
        for call in message["tool_calls"]:
            result = result_of(api, call["function"])
            if "confirm" in result:
                waiting, result = waiting or result, "The user will be asked about one rollback."
            content = [{"type": "text", "text": json.dumps(result)[:3000]}]
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
        if waiting:
            return waiting | {"messages": messages}
    return {"answer": "Out of rounds."}


def carry_out(api, user, turn):
    try:
        if user not in fetch(api, f"/teams/{turn['team_id']}/on-call")["users"]:
            return False, "They are not on call."
        path = f"/services/{turn['service_id']}/rollbacks"
        response = api.post(path, json=turn["body"] | {"actor": user})
    except httpx2.HTTPError:
        return None, "The outcome is unknown."
    return response.is_success, f"The service answered {response.status_code}."


def decide(client, model, api, user, turn, approved):
    if not isinstance(approved, bool):
        raise TypeError("approved must be True or False.")
    is_done, news = carry_out(api, user, turn) if approved else (False, "They declined.")
    messages = [*turn["messages"], {"role": "user", "content": news}]
    answer = streamed(client, model, messages, tool_choice="none")["content"]
    return {"answer": answer, "rolled_back": is_done}


def good_calls(service):
    def its_id(results):
        return {"service_id": json.loads(results[0])["id"]}

    def the_version_before(results):
        earlier = [one for one in json.loads(results[1]) if one["status"] == "replaced"]
        return its_id(results) | {"to_version": earlier[0]["version"]}

    find = ("FindService", {"name": service})
    return {
        "health": [find, ("Health", its_id)],
        "log": [find, ("SearchLog", lambda results: its_id(results) | {"level": "ERROR"})],
        "rollback": [find, ("Releases", its_id), ("RequestRollback", the_version_before)],
    }
