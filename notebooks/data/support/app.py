"""The assistant behind HTTP. From the lesson folder: uvicorn my_support.app:app"""

from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated

from fastapi import Body, FastAPI, HTTPException
from fastapi.responses import StreamingResponse

from toollab import connect
from toollab.course import Shop

from .desk import make_chat
from .sessions import Sessions
from .turns import start_turn

Message = Annotated[str, Body(embed=True, max_length=2000, pattern=r"\S")]


def make_app(model, shop, database=":memory:"):
    @asynccontextmanager
    async def lifespan(api):  # a connection belongs to the thread that opens it
        api.state.sessions = Sessions(database)
        yield
        api.state.sessions.db.close()

    api = FastAPI(lifespan=lifespan)

    def respond(session, prepare, approved=None):
        sessions = api.state.sessions
        if not sessions.take(session):
            raise HTTPException(409, "This conversation is busy.")
        saved = sessions.read(session)
        try:
            chat = make_chat(model, shop)
            conversation = prepare(chat, chat.from_dict(saved) if saved else None)
        except Exception:
            sessions.give_back(session, saved)
            raise
        lines = start_turn(conversation, partial(sessions.give_back, session), approved)
        return StreamingResponse(lines, media_type="application/x-ndjson")

    @api.post("/{session}/say")
    async def say(session: str, message: Message):
        def with_the_message(chat, conversation):
            if conversation and conversation.pending:
                raise HTTPException(409, f"Decide the call {conversation.pending[0].id} first.")
            return conversation.say(message) if conversation else chat.start(message)

        return respond(session, with_the_message)

    @api.post("/{session}/decide")
    async def decide(session: str, call_id: Annotated[str, Body()], allow: Annotated[bool, Body()]):
        def still_waiting(chat, conversation):
            if not conversation or [call.id for call in conversation.pending[:1]] != [call_id]:
                raise HTTPException(409, "That call is not waiting for a decision.")
            return conversation

        return respond(session, still_waiting, allow)

    return api


app = make_app(connect(), Shop())
