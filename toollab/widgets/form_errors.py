"""An error of setting up a model, in the words of the form that the learner has filled in.

The same errors reach programs and the command line, where they name settings and options.
"""

import re

IN_THE_FORM = {
    r"The base URL is missing or malformed\. .* one like": "The URL field needs an address like",
    r"The base URL holds": "The URL field holds",
    r"needs a key\. .*": "needs a key. Type it into the Key field.",
    r"put it in TOOLLAB_API_KEY": "put it in the Key field",
    r"Check the key( in \w+)?,": "Check the Key field,",
    r" A new server is not sent another's key.*": "",
    r"Check the model's name( \(TOOLLAB_MODEL\))?, the base URL": "Check the Model field, the URL",
    r"Check the base URL": "Check the URL field",
    r"Change what it names in the messages.*": "Choose another model, or another server.",
    r" as the base URL": " in the URL field",
    r", with (`toollab model`|\"Get a live model\" on the start page)": "",
    r", or allow longer with connect\(timeout=\.\.\.\)": "",
    r"(?<=ry )the step (?=again)": "",
}


def in_the_forms_words(message: str, key: str) -> str:
    """A server may quote the key, however short it is, so that is taken out too."""
    for pattern, words in IN_THE_FORM.items():
        message = re.sub(pattern, words, message)
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", message) if key else message
