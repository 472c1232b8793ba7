"""What "Get a live model" says about the model in the page, before anything is downloaded."""

import math

from toollab.display.html import Html, box, join, tag
from toollab.language import tr
from toollab.models.in_page import ask_the_page
from toollab.text import Json


def page_offer() -> Json:
    """Return what the page can run, and which file it holds or would download."""
    from js import WebAssembly

    can_wait = hasattr(WebAssembly, "Suspending")  # without JSPI, Python cannot even ask the page
    return ask_the_page("offer") if can_wait else {"canRun": False}


def terms_of(offer: Json) -> Html:
    """Return the size of the download, what to expect of the model, and the field for a file."""
    if not offer["canRun"]:
        cure = tr(
            "It lacks two features of WebAssembly, JSPI and Memory64, or one of them. Use a recent "
            "Chrome or Edge on a computer, or choose another kind of model above."
        )
        return box(tr("This browser cannot run a model."), cure, css="tl-bad")
    named = {"name": offer["name"], "size": f"{math.ceil(offer['bytes'] / 1e6):,}"}
    if offer["isKept"]:
        kept = tr("This browser holds {name} ({size} MB), so nothing is downloaded.", **named)
        return join(tag("p", kept), tag("p", _speed(offer)))
    file = tr("{name}: {size} MB, from {host}", **named, host=offer["host"])
    stays = tr(
        "It stays in this browser for your next visit, until you remove it here. It needs about "
        "2 GB of memory, and what you ask it never leaves this computer."
    )
    field = tag("input", type="file", accept=".gguf", css="tl-model-file")
    return join(
        tag("b", tr("This will download:")),
        tag("ul", tag("li", file)),
        tag("p", stays),
        tag("p", _speed(offer)),
        tag("p", tag("label", tr("Or use a GGUF file that you have, as on a USB stick: "), field)),
    )


def _speed(offer: Json) -> str:
    if offer["hasGpu"]:
        return tr("It runs on this computer's GPU.")
    if offer["threads"] > 1:
        return tr("It runs on {n} CPU threads, so a reply may take a minute.", n=offer["threads"])
    return tr("It can use only one CPU thread here, so a reply may take several minutes.")
