"""The counts of tokens that only some servers give."""

from toollab.jsontext import Json

PLACES = {  # in Chat Completions, and in the Responses API
    "cached_tokens": ("prompt_tokens_details", "input_tokens_details"),
    "reasoning_tokens": ("completion_tokens_details", "output_tokens_details"),
}


def usage_details(raw: Json) -> dict[str, int]:
    """The cached and reasoning tokens of a reply that has usage. Each is a part of its total."""
    usage, counts = raw.get("usage") or {}, {}
    found = [("cached_tokens", usage.get("prompt_cache_hit_tokens"))]  # DeepSeek's name
    for name, places in PLACES.items():
        details = (usage.get(place) for place in places)
        found += [(name, one.get(name)) for one in details if isinstance(one, dict)]
    for name, count in found:
        if type(count) is int:
            counts[name] = count
    return counts
