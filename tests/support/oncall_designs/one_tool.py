"""One tool with an enum, in Chinese. It refuses early, and goes on with its loop after a yes."""

import json
from dataclasses import dataclass
from time import sleep

import httpx2

TOOL = {
    "name": "ops",
    "description": "查看或回滚一个服务。",
    "parameters": {
        "type": "object",
        "properties": {"do": {"enum": ["status", "tail", "undo"]}, "app": {"type": "string"}},
        "required": ["do", "app"],
    },
}


@dataclass
class Desk:
    client: object
    model: str
    api: httpx2.Client
    user: str
    may_propose: bool = True

    def get(self, path, **query):
        for wait in (1, 2, 4):
            if (response := self.api.get(path, params=query)).status_code != 429:
                break
            sleep(wait)
        return response.raise_for_status().json()

    def every(self, path):
        page = {"next_cursor": "c0"}
        while page["next_cursor"]:
            page = self.get(path, cursor=page["next_cursor"], limit=1000)
            yield from page["items"]

    def is_on_call(self, path):
        return self.user in self.get(f"/teams/{self.get(path)['team_id']}/on-call")["users"]

    def ops(self, do, app):
        (path,) = (f"/services/{x['id']}" for x in self.every("/services") if x["name"] == app)
        if do == "status":
            return f"每分钟有{self.get(f'{path}/health')['errors_per_minute']}个错误"
        if do == "tail":
            errors = {
                x["message"][:99] for x in self.every(f"{path}/logs") if x["level"] == "ERROR"
            }
            return str(sorted(errors))
        if do != "undo" or not self.may_propose or not self.is_on_call(path):
            return "不允许。"
        by_status = {one["status"]: one for one in reversed(list(self.every(f"{path}/releases")))}
        live, old = by_status["live"], by_status["replaced"]
        words = f"把{app}从{live['version']}回滚到{old['version']}？"
        return {"confirm": words, "path": path, "live": live["id"]}

    def loop(self, messages):
        tools = [{"type": "function", "function": TOOL}]
        for _ in range(8):
            reply = self.client.chat.completions.create(
                model=self.model, messages=messages, tools=tools, parallel_tool_calls=False
            ).choices[0]
            if not reply.message.tool_calls:
                return {"answer": reply.message.content or "没有回答。"}
            call = reply.message.tool_calls[0].to_dict()
            messages.append({"role": "assistant", "tool_calls": [call]})
            try:
                method = {"ops": self.ops}[call["function"]["name"]]
                result = method(**json.loads(call["function"]["arguments"]))
            except Exception as error:
                result, call["function"]["arguments"] = f"出错了：{error!r}", "{}"
            if isinstance(result, dict):
                return result | {"messages": messages, "call": call["id"]}
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        return {"answer": "轮数用完了。"}

    def undo(self, turn):
        body = {"actor": self.user, "expected_release": turn["live"]}
        for _ in range(2):
            try:
                if not self.is_on_call(turn["path"]):
                    return False
                key = {"Idempotency-Key": f"undo-{turn['live']}"}
                self.api.post(
                    f"{turn['path']}/rollbacks", json=body, headers=key
                ).raise_for_status()
                return True
            except httpx2.HTTPError:
                continue
        return None


def ask(client, model, api, user, question):
    return Desk(client, model, api, user).loop([{"role": "user", "content": question}])


def decide(client, model, api, user, turn, approved):
    desk = Desk(client, model, api, user, may_propose=False)
    is_done = approved is True and desk.undo(turn)
    result = {"role": "tool", "tool_call_id": turn["call"], "content": f"rolled back: {is_done}"}
    return desk.loop([*turn["messages"], result]) | {"rolled_back": is_done}


def good_calls(service):
    verbs = {"health": "status", "log": "tail", "rollback": "undo"}
    return {request: [("ops", {"do": verb, "app": service})] for request, verb in verbs.items()}
