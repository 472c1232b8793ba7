"""What the assistant can do, for the customer who is signed in."""

import json

from toollab import Chat, tool

RULES = "You are a shop's assistant. Answer in one short sentence."


def make_chat(model, shop):
    @tool(needs_approval=True)
    async def refund_order(order_id: str):
        """Refund an order that was delivered. Use when the customer wants their money back."""
        return shop.refund_order(order_id)  # async, so that it could await your payment service

    facts = f"The customer's orders: {json.dumps(shop.list_orders())}"
    system = f"{RULES}\n{facts}"
    return Chat(model, system=system, default_tools=[refund_order], max_rounds=4, stream=True)


def reopen(model, shop, saved):
    """A saved conversation, with the orders as they are now in place of the old ones."""
    chat = make_chat(model, shop)
    system = {"role": "system", "content": chat.system}
    return chat.from_dict(saved | {"messages": [system, *saved["messages"][1:]]})
