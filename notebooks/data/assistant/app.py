"""The assistant behind HTTP. From the lesson folder: uvicorn my_assistant.app:app"""

import logging
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query

from toollab import Chat, ModelError, NoReplyError, RoundLimitError, connect

from .tools import TOOLS


def make_app(model):
    api, assistant = FastAPI(), Chat(model, default_tools=TOOLS, max_rounds=4)

    @api.get("/chat")  # a plain def, so that FastAPI runs each request in its own thread
    def chat(message: Annotated[str, Query(max_length=2000, pattern=r"\S")]):
        try:
            conversation = assistant.ask(message)
        except NoReplyError as error:  # only on recorded replies, so only you will see this
            cure = "Get a live model, and ask again: see the end of lesson 15."
            raise HTTPException(503, f"{error.reason} {cure}") from error
        except (ModelError, RoundLimitError) as error:
            logging.getLogger(__name__).warning("%s", error)  # for you, not for the caller
            raise HTTPException(503, "The assistant cannot answer that now.") from error
        called = [call.name for step in conversation.steps for call in step.calls]
        sources = sorted({step.source for step in conversation.steps if step.model})
        return {"answer": conversation.answer, "called": called, "source": " and ".join(sources)}

    return api


app = make_app(connect())
