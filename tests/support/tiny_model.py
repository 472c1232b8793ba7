"""A GGUF file that llama.cpp runs in an instant, for testing the wiring of the model in the page.

It is no language model. Its layers add nothing, and its last matrix maps each token to the next,
so it answers every prompt with the same words.
"""

import struct
from array import array
from itertools import pairwise

WIDTH, ALIGNMENT = 64, 32
UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY = 4, 5, 6, 7, 8, 9
FORMATS = {UINT32: "<I", INT32: "<i", FLOAT32: "<f", BOOL: "<?"}
NORMAL, CONTROL, BYTE = 1, 3, 6
END, NEWLINE = "<|im_end|>", "<0x0A>"  # the second ends every prompt
WORDS = ["Hello", " from", " the", " page."]


def tiny_model(pieces=WORDS, endless=False, hidden=WIDTH):
    """The file's bytes. A larger `hidden` makes it slower."""
    said = [piece.replace(" ", "▁") for piece in pieces]
    tokens = ["<unk>", "<|im_start|>", END, *(f"<0x{byte:02X}>" for byte in range(256)), *said]
    embedding, output = (array("f", bytes(4 * WIDTH * len(tokens))) for _ in range(2))
    for place in range(len(tokens)):
        embedding[place * WIDTH + WIDTH - 1] = 0.01
    for axis, (token, following) in enumerate(
        pairwise([NEWLINE, *said, said[0] if endless else END])
    ):
        embedding[tokens.index(token) * WIDTH + axis] = 1
        output[tokens.index(following) * WIDTH + axis] = 1
    zeros = {f"attn_{name}": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
    zeros |= {"ffn_gate": (WIDTH, hidden), "ffn_up": (WIDTH, hidden), "ffn_down": (hidden, WIDTH)}
    ones = ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
    tensors = {
        "token_embd": ((WIDTH, len(tokens)), embedding.tobytes()),
        "output": ((WIDTH, len(tokens)), output.tobytes()),
        **{name: ((WIDTH,), array("f", [1] * WIDTH).tobytes()) for name in ones},
        **{f"blk.0.{name}": ((a, b), bytes(4 * a * b)) for name, (a, b) in zeros.items()},
    }
    sizes = {"context_length": 8192, "embedding_length": WIDTH, "block_count": 1}
    sizes |= {"feed_forward_length": hidden, "attention.head_count": 1}
    kinds = [CONTROL] * 3 + [BYTE] * 256 + [NORMAL] * len(said)
    metadata = {
        "general.architecture": (STRING, "llama"),
        **{f"llama.{name}": (UINT32, size) for name, size in sizes.items()},
        "llama.attention.layer_norm_rms_epsilon": (FLOAT32, 1e-5),
        "tokenizer.ggml.model": (STRING, "llama"),
        "tokenizer.ggml.tokens": (ARRAY, (STRING, tokens)),
        "tokenizer.ggml.token_type": (ARRAY, (INT32, kinds)),
        "tokenizer.ggml.eos_token_id": (UINT32, tokens.index(END)),
        "tokenizer.ggml.add_space_prefix": (BOOL, False),
    }
    return as_gguf(metadata, tensors)


def as_gguf(metadata, tensors):
    head, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), b""
    for key, (kind, value) in metadata.items():
        head += packed(STRING, key) + packed(UINT32, kind) + packed(kind, value)
    for name, (shape, content) in tensors.items():
        head += packed(STRING, f"{name}.weight")
        head += struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, 0, len(data))
        data += content
    return head + bytes(-len(head) % ALIGNMENT) + data


def packed(kind, value):
    if kind == STRING:
        return struct.pack("<Q", len(value.encode())) + value.encode()
    if kind == ARRAY:
        inner, items = value
        return struct.pack("<IQ", inner, len(items)) + b"".join(packed(inner, x) for x in items)
    return struct.pack(FORMATS[kind], value)
