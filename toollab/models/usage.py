"""The counts of tokens in a reply, from either API."""

from toollab.jsontext import Json

PLACES = {  # in Chat Completions, and in the Responses API
    "cached_tokens": ("prompt_tokens_details", "input_tokens_details"),
    "reasoning_tokens": ("completion_tokens_details", "output_tokens_details"),
}


def usage_of(raw: Json) -> dict[str, int] | None:
    """The tokens read and written, and their total. Some servers count thinking only in that."""
    usage = raw.get("usage")
    given = usage.items() if isinstance(usage, dict) else ()
    counts = {name: count for name, count in given if type(count) is int}
    total = counts.get("total_tokens")
    read = counts.get("prompt_tokens", counts.get("input_tokens"))
    written = counts.get("completion_tokens", counts.get("output_tokens"))
    if total is None and None in (read, written):
        return None
    return with_total(read or 0, written or 0, total or 0)


def with_total(read: int, written: int, total: int = 0) -> dict[str, int]:
    """A step's usage. A total that is less than its parts is no total."""
    total = max(total, read + written)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": total}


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
