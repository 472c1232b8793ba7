"""A colleague's loop on the plain openai client. It has one fault."""


def chat_turn(client, messages, question, tools):
    messages.append({"role": "user", "content": [{"type": "text", "text": question}]})
    entries = [tool.entry for tool in tools.values()]
    for _ in range(5):
        reply = client.chat.completions.create(model="any", messages=messages, tools=entries)
        message = reply.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            result = tools[call.function.name].run(call.function.arguments)
            if result.is_error:
                return "Sorry, something went wrong."
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result.content})
    return "Sorry, that took too many rounds."
