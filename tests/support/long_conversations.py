"""Conversations longer than any that a lesson records, from a mock that gives logprobs."""

from itertools import count

import httpx2
import openai
from samples import double, entry, logprob, with_tokens

from toollab import Chat, Model

TOKENS_IN_A_REPLY = 30


def reply_number(number):
    texts = ["<tool_call>", *(f" r{number}t{place}" for place in range(1, TOKENS_IN_A_REPLY))]
    others = dict.fromkeys(["I", "The", "It", "We"], 0.02)
    tokens = [logprob(text, 0.9, {text: 0.9} | others) for text in texts]
    return with_tokens(*tokens, calls=[entry(f"call_{number}", "double", f'{{"n": {number}}}')])


def after_turns(turns):
    """A turn is a call and its result. The model never stops calling."""
    replies = map(reply_number, count(1))
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=next(replies)))
    client = openai.OpenAI(
        api_key="k", base_url="http://127.0.0.1/v1", http_client=httpx2.Client(transport=transport)
    )
    chat = Chat(Model(client, "mock"), max_rounds=1000, request_options={"logprobs": True})
    conversation = chat.start("Go on.", tools=[double])
    for _ in range(2 * turns):
        conversation.step()
    return conversation
