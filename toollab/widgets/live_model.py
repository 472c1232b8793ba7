"""The "Get a live model" button, and the form behind it."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets

from toollab.choosing import Choice, set_up, shared_choice
from toollab.connecting.course_recordings import SMOLLM2
from toollab.connecting.settings import is_shared_server, overriding_variable
from toollab.display.html import Html, box, join, needs_kernel, page, panel, tag
from toollab.errors import CommandError, ExplainedError, StoppedError
from toollab.language import tr
from toollab.models.in_page import ask_the_page
from toollab.models.providers import PROVIDERS, Provider, key_variable
from toollab.ollama.install import DEFAULT_MODEL, downloads
from toollab.ollama.server import Progress
from toollab.runtime import IN_BROWSER, IN_PAGE, use_the_pages_model
from toollab.widgets.base import TAKES_FOCUS, View, on_enter, show
from toollab.widgets.page_terms import page_offer, terms_of

HOSTED, OWN_SERVER, SHARED, OWN_OLLAMA = "hosted", "own server", "shared", "own Ollama"
SECONDS_BETWEEN_PAINTS = 0.2

# The same errors reach programs and the command line, where they name settings and options.
IN_THE_FORM = {
    r"The base URL is missing or malformed\. .* one like": "The URL field needs an address like",
    r"The base URL (?=holds|does not end)": "The URL field ",
    r"check the model's name( \(TOOLLAB_MODEL\))?\.": "check the Model field.",
    r"needs a key\. .*": "needs a key. Type it into the Key field.",
    r"put it in TOOLLAB_API_KEY": "put it in the Key field",
    r"Check the key( in \w+)?,": "Check the Key field,",
    r" A new server is not sent another's key.*": "",
    r"Check the model's name( \(TOOLLAB_MODEL\))?, the base URL": "Check the Model field, the URL",
    r"Check the base URL": "Check the URL field",
    r"Change what it names in the messages.*": "Choose another model, or another server.",
    r" as the base URL": " in the URL field",
    r" Or set ANTHROPIC_WORKSPACE_ID.*": "",
    r", with (`toollab model`|\"Get a live model\" on the start page)": "",
    r", or allow longer with connect\(timeout=\.\.\.\)": "",
    r"(?<=ry )the step (?=again)": "",
}


def _kinds() -> dict[str, str]:
    remote = {tr("A provider, with my key"): HOSTED, tr("A server, by its URL"): OWN_SERVER}
    if IN_BROWSER:
        in_page = {tr("In this page (free; no key, and nothing to install)"): IN_PAGE}
        return in_page | remote | {tr("An Ollama that is already running"): OWN_OLLAMA}
    if is_shared_server():
        return (
            {tr("The model that this server shares"): SHARED} if shared_choice() else {}
        ) | remote
    default = tr("{model}, on this computer (free; the default)", model=DEFAULT_MODEL)
    recorded = tr("SmolLM2, on this computer (free; the recorded model, which makes more mistakes)")
    return {default: DEFAULT_MODEL, recorded: SMOLLM2} | remote


def _what_goes_live() -> Html:
    sentences = tr(
        "The lessons' own cells still replay. Anything else goes to the live model, and is "
        "labelled live. The course clock stays stopped."
    )
    return tag("p", sentences)


def _where_the_key_goes(provider: str) -> str:
    if IN_BROWSER:
        return tr(
            "The server must allow requests from a web page (CORS). This choice, and any key, stay "
            "in this tab's memory and are never stored, so a reload goes back to recorded replies "
            "alone."
        )
    return tr(
        "A key that you type is saved as {variable} in this folder's .env file, and never in a "
        "notebook.",
        variable=key_variable(provider),
    )


class LiveModel(View):
    """A button that puts a live model behind the recordings of the lesson folder.

    It starts nothing until the learner has read what it will download, and agreed.
    `then` is called once the model is ready.
    """

    def __init__(self, lessons: Path | None = None, then: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._lessons, self._then = lessons or Path.cwd(), then
        self._is_open = self._was_interrupted = False
        self._painted: tuple[str, float] = ("", 0.0)
        self._opener = self.button(
            tr("Get a live model"),
            self._show_choices,
            tr("Nothing starts until you agree"),
            main=True,
        )
        self._opener.add_class(TAKES_FOCUS)
        self._status, self._form = widgets.HTML(), widgets.VBox()
        self.children = [
            *(self.styles, widgets.HBox([self._opener]), self._form, self._status, self.problem)
        ]
        self.render()

    def _show_choices(self) -> None:
        if variable := overriding_variable():
            raise CommandError(
                f"{variable} is set where Jupyter was started, and wins over a choice made here. "
                "Unset it and start Jupyter again."
            )
        if not self._form.children:
            self._build_form()
        self._is_open, self._status.value = True, ""
        self._explain()

    def _build_form(self) -> None:
        from toollab.widgets.key_field import KeyField  # most steppers never need its library

        hosted = [name for name, provider in PROVIDERS.items() if provider.key_variable]
        self._kind = widgets.RadioButtons(options=list(_kinds().items()))
        self._kind.add_class(TAKES_FOCUS)
        self._provider = widgets.Dropdown(description=tr("Provider"), options=hosted)
        self._url = widgets.Text(description=tr("URL"))
        self._name, self._key = widgets.Text(description=tr("Model")), KeyField()
        for field in (self._url, self._name, self._key):
            on_enter(field, self._get_and_carry_on)
        for choice in (self._kind, self._provider):
            choice.observe(lambda _: self.attempt(self._choose), "value")
        self._terms = widgets.HTML()
        self._agree = widgets.Button(button_style="primary", tooltip=tr("Set up this model"))
        self._agree.on_click(lambda _: self._get_and_carry_on())
        self._agree.add_class("tl-agree")  # the page presses it once a file is chosen
        self._remove = self.button(
            tr("Remove the model"), self._remove_from_the_page, tr("Free its space in this browser")
        )
        cancel = self.button(tr("Not now"), self._close, tr("Close this form"))
        self._form.children = [
            *(self._kind, self._provider, self._url, self._name, self._key, self._terms),
            widgets.HBox([self._agree, self._remove, cancel]),
        ]

    def _choose(self) -> None:
        self._key.clear()  # both were typed for another server
        self._url.value = ""
        self._was_interrupted = False
        self._explain()

    def _remove_from_the_page(self) -> None:
        ask_the_page("remove")
        use_the_pages_model(None)
        self._explain()

    def _explain(self) -> None:
        kind = self._kind.value
        is_local, is_remote = kind in (DEFAULT_MODEL, SMOLLM2), kind in (HOSTED, OWN_SERVER)
        show(self._provider, kind == HOSTED)
        show(self._url, kind == OWN_OLLAMA or (is_remote and self._needs_a_url()))
        show(self._name, kind == OWN_OLLAMA or is_remote)
        show(self._key, is_remote)
        fetched = downloads(kind) if is_local else []
        show(self._agree, False)  # the page may fail to say what would be agreed to
        offer = page_offer() if kind == IN_PAGE else {}
        show(self._agree, offer.get("canRun", True))
        show(self._remove, offer.get("isKept"))
        if offer:
            terms = terms_of(offer)
        elif fetched:
            terms = join(
                tag("b", tr("This will download:")),
                tag("ul", *(tag("li", item) for item in fetched)),
            )
        elif is_local:
            terms = tag("p", tr("Ollama has this model already, so nothing is downloaded."))
        elif kind == SHARED:
            terms = tag("p", tr("Nothing is downloaded. The whole room uses it, so you may wait."))
        else:
            terms = self._terms_of_a_server()
        self._terms.value = panel(terms, _what_goes_live())
        will_download = fetched or (offer and not offer.get("isKept"))
        self._agree.description = tr("Download and use it") if will_download else tr("Use it")
        if self._was_interrupted:
            self._agree.description = tr("Resume")

    def _terms_of_a_server(self) -> Html:
        provider = self._choice().provider
        known = self._known()
        self._url.placeholder = known.base_url or known.example_url
        self._name.placeholder = (
            tr("its name on the server") if provider == "custom" else known.model
        )
        cost = tr("nothing is downloaded")
        if known.key_variable:
            cost = tr("{provider} may charge for each one", provider=provider)
        return tag(
            "p",
            tr(
                "One request is sent now, as a test, and then each that is not recorded; {cost}. ",
                cost=cost,
            ),
            _where_the_key_goes(provider),
        )

    def _known(self) -> Provider:
        return PROVIDERS[self._provider_name()]

    def _needs_a_url(self) -> bool:
        return self._known().url_varies or not self._known().base_url

    def _provider_name(self) -> str:
        by_kind = {HOSTED: self._provider.value, OWN_OLLAMA: "ollama"}
        return str(by_kind.get(self._kind.value, "custom"))

    def _choice(self) -> Choice:
        kind, name, key = self._kind.value, self._name.value.strip(), self._key.typed
        if kind == HOSTED:
            url = self._url.value.strip() if self._needs_a_url() else ""
            return Choice(self._provider.value, name, url, key, recorded_first=True)
        if kind in (OWN_SERVER, OWN_OLLAMA):
            url = self._url.value.strip()
            return Choice(self._provider_name(), name, url, key, recorded_first=True)
        if kind == IN_PAGE:
            return Choice(IN_PAGE)
        if kind == SHARED and (shared := shared_choice()):
            return shared
        return Choice("ollama", kind, recorded_first=True)

    def _get_and_carry_on(self) -> None:
        if not self._is_open:  # a click that came late
            return
        self.attempt(self._get)
        if self._then and not self._is_open:
            self._then()

    def _get(self) -> None:
        self.add_class("tl-busy")
        choice = self._choice()
        try:
            proof = set_up(choice, self._lessons, self._paint)
        except StoppedError:
            self.report(tr("Stopped."), tr("You can start again, or choose another model."))
            return
        except KeyboardInterrupt:
            self._was_interrupted, self._agree.description = True, tr("Resume")
            self.report(
                tr("Interrupted."), tr("What was downloaded is kept. Resume goes on from there.")
            )
            return
        except ExplainedError as error:
            raise CommandError(in_the_forms_words(str(error), (choice.key or "").strip())) from None
        finally:
            self._status.value = ""
        self._close()
        ready = box(tr("✓ The live model is ready."), proof, _what_goes_live(), css="tl-good")
        self._status.value = panel(tag("div", ready, role="status"))

    def _close(self) -> None:
        self._is_open = self._was_interrupted = False
        self._key.clear()

    def _paint(self, progress: Progress) -> None:
        doing, painted_at = self._painted
        if progress.doing == doing and time.monotonic() - painted_at < SECONDS_BETWEEN_PAINTS:
            return
        self._painted = progress.doing, time.monotonic()
        done, in_all, bar = progress.bytes_done, progress.bytes_in_all, Html()
        if in_all:
            amount = tr(" {done:,.0f} of {in_all:,.0f} MB", done=done / 1e6, in_all=in_all / 1e6)
            bar = tag("p", tag("progress", value=str(done), max=str(in_all)), amount)
        stop = tag("small", tr("Interrupt the kernel (■) to stop. You can resume later."))
        spinner = tag("span", css="tl-spinner")
        working = box(tr("Working:"), spinner, progress.doing, bar, "" if IN_BROWSER else stop)
        self._status.value = panel(tag("div", working, role="status"))

    def render(self) -> None:
        """Show the button or the form."""
        self.remove_class("tl-busy")
        show(self._opener, not self._is_open)
        show(self._form, self._is_open)

    def static_html(self) -> str:
        """A line that says how to get the button."""
        return page(needs_kernel(tr('the "Get a live model" button')))

    def __repr__(self) -> str:
        return "[" + tr("Get a live model") + "]"


def in_the_forms_words(message: str, key: str) -> str:
    """A server may quote the key, however short it is, so that is taken out too."""
    for pattern, words in IN_THE_FORM.items():
        message = re.sub(pattern, words, message)
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", message) if key else message
