"""Are the mistakes that lessons show SmolLM2's own, or our template's?

Each is asked again with the prompt from the model's card. It needs `toollab model smollm2`, and
huggingface-hub.
"""

import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download

from toollab import Chat, connect
from toollab.connecting.course_recordings import FOLDER, SMOLLM2, shipped_lessons
from toollab.models.recordings import read_file
from toollab.ollama.smollm2 import REPOSITORY

# The lesson, and words from the request of a first reply that its prose calls a mistake.
MISTAKES = [
    ("00", "capital of Japan"),
    ("00", "7 times 8"),
    ("01", "phone London", '"helper"', "A utility."),
    ("04", "Should I take an umbrella today?"),
    ("04", "What time is it now?"),
    ("06", "in Shenzhen"),
    ("07", "phone London", "A utility."),
    ("08", "1900"),
    ("11", "last"),
]


def main() -> None:
    card = Path(hf_hub_download(REPOSITORY, "README.md")).read_text(encoding="utf-8")
    (prompt,) = re.findall(r'system_prompt = Template\("""(.*?)"""', card, re.DOTALL)
    live = connect("ollama", model=SMOLLM2)
    for lesson, *words in MISTAKES:
        (path,) = (shipped_lessons() / FOLDER).glob(f"{lesson}_*.jsonl")
        ours = next(
            one
            for one in read_file(path)
            if all(word in json.dumps(one.request) for word in words)
            and len(one.request["messages"]) == 1
        )
        question = ours.request["messages"][0]["content"]
        system = prompt.replace("{{ tools }}", json.dumps(ours.request["tools"]))
        theirs = Chat(live, system=system, request_options={"max_tokens": 80}).ask(question)
        message = ours.reply["choices"][0]["message"]
        said = [call["function"] for call in message.get("tool_calls", [])] or message["content"]
        print(f"{lesson} {question}\n  ours:   {said}\n  card's: {theirs.answer}")


if __name__ == "__main__":
    main()
