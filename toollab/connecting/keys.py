"""Keeping each key to the server that it was given for.

A hosted provider's key has a variable of its own. All other servers share TOOLLAB_API_KEY, so
that belongs to the server that is named beside it, and is filed away when another is chosen.
"""

import hashlib
import re
from itertools import count

from toollab.models.providers import OWN_SERVER_KEY, PROVIDERS, provider_named

Variables = dict[str, str]

FILED = "TOOLLAB_API_KEY_FOR_"
DIGEST = "TOOLLAB_KEY_DIGEST_FOR_"  # stands for a key from the environment, which is never saved


def own_server(provider: str, base_url: str) -> str:
    """Return the URL that TOOLLAB_API_KEY is for under this choice. The usual Ollama takes none."""
    if provider_named(provider).key_variable:
        return ""
    has_a_usual_url = provider in PROVIDERS and provider != "ollama"
    return base_url or (PROVIDERS[provider].base_url if has_a_usual_url else "")


def filed(variables: Variables, server: str) -> Variables:
    """Return the variables with TOOLLAB_API_KEY renamed for this server, if there is a server."""
    name = FILED + _name_of(server) if server else OWN_SERVER_KEY
    rest = {one: value for one, value in variables.items() if one != OWN_SERVER_KEY}
    return rest | {name: variables[OWN_SERVER_KEY]} if OWN_SERVER_KEY in variables else rest


def filed_key(variables: Variables, server: str) -> str:
    """Return the key that has been filed under this server's name."""
    return variables.get(FILED + _name_of(server), "")


def unfiled_key(variables: Variables, server: str) -> str:
    """Return a key that was given with no server, unless another server has already claimed it."""
    key = variables.get(OWN_SERVER_KEY, "")
    owners = {name for name, value in variables.items() if value == _digest_of(key)}
    return key if not owners or DIGEST + _name_of(server) in owners else ""


def claim(key: str, server: str) -> Variables:
    """Return the setting to save so that no other server gets this key from the environment."""
    return {DIGEST + _name_of(server): _digest_of(key)}


def implied_claim(saved: Variables, server: str, key: str) -> Variables:
    """Return the claim of a saved server that has no key, and so has had the environment's."""
    has_its_own = saved.keys() & {
        OWN_SERVER_KEY,
        FILED + _name_of(server),
        DIGEST + _name_of(server),
    }
    is_claimed = _digest_of(key) in saved.values()
    return claim(key, server) if key and server and not (has_its_own or is_claimed) else {}


def key_changes(saved: Variables, before: str, after: str, given: Variables) -> Variables:
    """Return the settings to write when the server changes or keys are given. No key is lost."""
    changes = {}
    if before and OWN_SERVER_KEY in saved and _name_of(before) != _name_of(after):
        changes = {FILED + _name_of(before): saved[OWN_SERVER_KEY], OWN_SERVER_KEY: ""}
    changes |= given
    for name in [name for name in changes if name in saved and not name.startswith(DIGEST)]:
        if saved[name] not in (saved | changes).values():  # under this name, it is never sent
            spare = (f"EARLIER_{name}" + (f"_{n}" if n > 1 else "") for n in count(1))
            changes[next(one for one in spare if one not in saved)] = saved[name]
    return changes


def _name_of(server: str) -> str:
    """Return a server's host, for a reader, and a digest, as URLs may differ only in a mark."""
    address = re.sub(r"(/chat/completions|/responses)?/*$", "", server)
    scheme, _, rest = address.partition("://")
    host, _, path = rest.partition("/")
    digest = _digest_of(f"{scheme}://{host}".lower() + f"/{path}")
    return f"{re.sub(r'[^A-Z0-9]+', '_', host.upper())}_{digest[:8].upper()}"


def _digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
