"""One turn of a conversation, as lines of JSON that reach the caller while it runs."""

import asyncio
import json
import logging

from toollab import ModelError, NoReplyError, RoundLimitError

running = set()  # asyncio drops a task that nothing refers to


def start_turn(conversation, save, approved=None):
    """The turn is a task of its own, so it ends and is saved even if the caller hangs up."""
    events = asyncio.Queue()

    def watch(message):
        if message.get("content"):
            events.put_nowait({"text": message["content"]})

    async def turn():
        try:
            if approved is not None:
                await conversation.step_async(approved)
            await conversation.run_async(pause=True, watch=watch)
            events.put_nowait(ending_of(conversation))
        except NoReplyError as error:  # only on recorded replies, so only you will see this
            events.put_nowait({"error": f"{error.reason} Get a live model: see lesson 20."})
        except (ModelError, RoundLimitError) as error:
            logging.getLogger(__name__).warning("%s", error)  # for you, not for the caller
            events.put_nowait({"error": "The assistant cannot answer that now."})
        finally:
            save(conversation.to_dict())

    async def lines():
        while event := await events.get():
            yield json.dumps(event) + "\n"

    running.add(task := asyncio.create_task(turn()))
    task.add_done_callback(running.discard)
    task.add_done_callback(lambda _: events.put_nowait(None))
    return lines()


def ending_of(conversation):
    source = next(step.source for step in reversed(conversation.steps) if step.model)
    if conversation.done:
        return {"answer": conversation.answer, "source": source}
    call = conversation.pending[0]
    return {"approve": call.name, "arguments": call.arguments, "call_id": call.id, "source": source}
