"""A made-up deploy service, which is awkward as real ones are. Lesson 24 has its reference.

It lives in memory, so each `Deploys()` is a fresh one. `client()` reaches it with no network.
"""

import json
import random
import re
from itertools import chain, repeat

import httpx2

TEAMS = {  # each service, and the team that owns it
    "accounts": "platform",
    "basket": "payments",
    "checkout-worker": "payments",
    "emails": "platform",
    "images": "platform",
    "checkout": "payments",
    "reviews": "discovery",
    "search": "discovery",
}
ON_CALL = {"payments": ["ada"], "discovery": ["bo"], "platform": ["chen"]}
UNHEALTHY = ("checkout", "search", "emails")
SERVICES_IN_A_PAGE, MOST_IN_A_PAGE = 5, 1000


class HttpError(Exception):
    """Raised with the status of the response, and its words."""


class Service:
    """One program that the company runs."""

    def __init__(self, name, team_id, dice):
        self.name, self.team_id, self.dice = name, team_id, dice
        self.id, self.database = new_id("svc", dice), f"db-{dice.randrange(1000, 10000)}"
        self.errors_per_minute = dice.randrange(101, 1000) if name in UNHEALTHY else 0
        self.log_lines, self.lines_between_errors, self.newest_lines = 3000, 3000, []
        self.releases = []  # the newest comes first
        major, minor = dice.randrange(1, 10), dice.randrange(10, 90)
        for step in range(5):
            self.release(f"{major}.{minor + step}.0")
        if name == "checkout":
            self.releases[1]["status"] = "failed"

    def release(self, version):
        if self.releases:
            self.live["status"] = "replaced"
        release = {"id": new_id("rel", self.dice), "version": version, "status": "live"}
        self.releases.insert(0, release)

    @property
    def live(self):
        return next(one for one in self.releases if one["status"] == "live")

    @property
    def previous(self):
        """The release that a rollback should go to, if there is one."""
        return next((one for one in self.releases if one["status"] == "replaced"), None)

    @property
    def cause(self):
        """The words of the one line in the log that matters."""
        return f"cannot reach the database {self.database}: connection refused"

    def log(self):
        """The newest line comes first."""
        lines = [("ERROR", message) for message in self.newest_lines]
        for age in range(self.log_lines):
            if self.errors_per_minute and (age - 400) % self.lines_between_errors == 0:
                lines.append(("ERROR", self.cause))
            elif self.errors_per_minute and age % 7 == 3:
                lines.append(("WARN", "a request failed"))
            else:
                lines.append(("INFO", f"served a request in {10 + age * 7 % 90} ms"))
        return lines


class Deploys:
    """The whole service. The same seed gives the same ids, figures and secret."""

    def __init__(self, seed=None):
        dice = random.Random(seed)
        teams = {name: new_id("team", dice) for name in ON_CALL}
        self.services = {name: Service(name, teams[team], dice) for name, team in TEAMS.items()}
        self.on_call = {teams[name]: list(users) for name, users in ON_CALL.items()}
        self.secret = new_id("pw", dice)
        self.audit = []  # every write that took effect
        self.timeouts = 0  # how many of the next writes succeed, and then lose their response
        self._replies = {}  # by idempotency key
        self._failing_path, self._failures = "", iter(())

    def client(self):
        transport = httpx2.MockTransport(self.respond)
        return httpx2.Client(base_url="http://deploys.invalid", transport=transport)

    def hotfix(self, name):
        """A colleague releases a fix."""
        service = self.services[name]
        start, _, patch = service.live["version"].rpartition(".")
        service.release(f"{start}.{int(patch) + 1}")

    def fail(self, status, on="", times=10**9, after=0):
        """Answer 429, 500 or "timeout" to requests whose path ends with `on`, `after` good ones."""
        self._failing_path = on
        self._failures = chain(repeat(None, after), repeat(status, times))

    def respond(self, request):
        try:
            self._fail_if_asked(request)
            if request.method == "GET":
                return httpx2.Response(200, json=self._read(request.url.path, request.url.params))
            reply = self._write_once(request)
        except HttpError as error:
            status, words = error.args
            headers = {"Retry-After": "1"} if status == 429 else {}
            return httpx2.Response(status, json={"error": words}, headers=headers)
        if self.timeouts:
            self.timeouts -= 1
            raise httpx2.ReadTimeout("The read operation timed out", request=request)
        return httpx2.Response(200, json=reply)

    def _fail_if_asked(self, request):
        is_that_path = request.url.path.endswith(self._failing_path)
        match is_that_path and next(self._failures, None):
            case "timeout":
                raise httpx2.ReadTimeout("The read operation timed out", request=request)
            case 429:
                raise HttpError(429, "Too many requests.")
            case 500:
                raise HttpError(500, f"OperationalError: postgres://app:{self.secret}@db is down")

    def _read(self, path, query):
        match path.strip("/").split("/"):
            case ["services"]:
                listed = [{"id": one.id, "name": one.name} for one in self.services.values()]
                return page_of(listed, query, usual=SERVICES_IN_A_PAGE, most=SERVICES_IN_A_PAGE)
            case ["services", service_id, *rest]:
                return self._read_about(self._service(service_id), rest, query)
            case ["teams", team_id, "on-call"] if team_id in self.on_call:
                return {"users": self.on_call[team_id]}
            case ["audit"]:
                return page_of(self.audit[::-1], query)
        raise HttpError(404, f"There is nothing at {path}.")

    def _read_about(self, service, rest, query):
        settings = {"database_url": f"postgres://app:{self.secret}@db/{service.name}", "workers": 4}
        match rest:
            case []:
                about = {"id": service.id, "name": service.name, "team_id": service.team_id}
                return about | {"settings": settings}
            case ["settings"]:
                return settings
            case ["health"]:
                return {
                    "status": "unhealthy" if service.errors_per_minute else "healthy",
                    "errors_per_minute": service.errors_per_minute,
                    "release_id": service.live["id"],
                }
            case ["logs"]:
                wanted, words = query.get("level", "").upper(), query.get("contains", "").lower()
                lines = [
                    {"level": level, "message": message}
                    for level, message in service.log()
                    if wanted in ("", level) and words in message.lower()
                ]
                return page_of(lines, query)
            case ["releases"]:
                return page_of(service.releases, query)
        raise HttpError(404, f"A service has no {'/'.join(rest)}.")

    def _write_once(self, request):
        key = request.headers.get("Idempotency-Key")
        asked = (request.method, request.url.path, body_of(request))
        if key not in self._replies:
            reply = self._write(*asked)
            if not key:
                return reply
            self._replies[key] = asked, reply
        if self._replies[key][0] != asked:
            raise HttpError(422, "That Idempotency-Key was used for a different request.")
        return self._replies[key][1]

    def _write(self, method, path, body):
        found = re.fullmatch(r"/services/([^/]+)/(rollbacks|restarts|scale|settings)", path)
        if not found or method != ("PUT" if found[2] == "settings" else "POST"):
            raise HttpError(404, f"There is no {method} {path}.")
        service, action = self._service(found[1]), found[2].removesuffix("s")
        if not isinstance(body.get("actor"), str) or not body["actor"]:
            raise HttpError(422, "The body needs an actor: the person who is responsible.")
        entry = {"actor": body["actor"], "action": action, "service": service.name}
        if action == "rollback":
            entry |= roll_back(service, body)
        self.audit.append(entry)
        return entry

    def _service(self, service_id):
        for service in self.services.values():
            if service.id == service_id:
                return service
        raise HttpError(404, f"No service has the id {service_id}. GET /services lists the ids.")


def roll_back(service, body):
    if unknown := body.keys() - {"actor", "to_release", "expected_release"}:
        raise HttpError(422, f"A rollback has no field {min(unknown)}.")
    live, target = service.live, service.previous
    if body.get("expected_release") not in (None, live["id"]):
        raise HttpError(409, f"The live release is {live['id']}, which is not the expected one.")
    if (wanted := body.get("to_release")) is not None:
        target = next((one for one in service.releases if one["id"] == wanted), None)
        if not target:
            raise HttpError(422, "to_release must be the id of one of this service's releases.")
    if not target or target is live:
        raise HttpError(409, "There is no such earlier release to go back to.")
    live["status"], target["status"] = "rolled_back", "live"
    service.errors_per_minute = 0
    return {"from": live["version"], "to": target["version"]}


def new_id(kind, dice):
    """Letters only, so that an id is never taken for a figure."""
    return f"{kind}_{''.join('abcdefghjkmnpqrstuvwxyz'[dice.randrange(23)] for _ in range(8))}"


def body_of(request):
    try:
        body = json.loads(request.content or "{}")
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise HttpError(422, "The body must be a JSON object.")
    return body


def page_of(items, query, usual=100, most=MOST_IN_A_PAGE):
    cursor, limit = query.get("cursor") or "c0", query.get("limit") or str(usual)
    if not re.fullmatch(r"c\d{1,9} [1-9]\d{0,8}", f"{cursor} {limit}"):
        raise HttpError(422, "cursor must be a page's next_cursor, and limit must be 1 or more.")
    start = int(cursor[1:])
    end = start + min(int(limit), most)
    return {"items": items[start:end], "next_cursor": f"c{end}" if end < len(items) else None}
