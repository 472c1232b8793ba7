"""Build `toollab-smollm3`, the second recorded model, and its variants in a running Ollama.

    pip install gguf huggingface-hub numpy
    python scripts/build_smollm3.py

Ollama 0.24 runs this architecture but cannot convert it, so this writes the GGUF file itself.
It downloads 6.2 GB, and needs about 21 GB of disk while it works. If Ollama has the weights
already, only the recipes are renewed, which takes a moment.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

from toollab.connecting.course_recordings import SMOLLM3
from toollab.ollama.install import revive, usual_url
from toollab.ollama.program import pinned_ollama
from toollab.ollama.server import Ollama

REPOSITORY, WEIGHTS = "HuggingFaceTB/SmolLM3-3B", "./smollm3.gguf"
RECIPE = Path(__file__).with_name("smollm3.Modelfile").read_text(encoding="utf-8")
# Ollama learns from `.Thinking` that the model reasons, and which tags to look for.
REASONING = "{{ if .Thinking }}<think>\n{{ .Thinking }}</think>\n{{ end }}"
VARIANTS = {  # they share the weights, and change these parts of the recipe
    SMOLLM3: {},
    f"{SMOLLM3}-small": {"num_ctx 16384": "num_ctx 768"},  # a short conversation fills it
    f"{SMOLLM3}-think": {
        "$think := false": "$think := true",
        "{{/* reasoning */}}": REASONING,
        "num_predict 400": "num_predict 900",
    },
}


def main() -> None:
    pinned_ollama()
    revive(server := Ollama(usual_url()), lambda progress: print(progress.doing))
    with tempfile.TemporaryDirectory() as folder:
        if not server.has(SMOLLM3):
            convert(download(), Path(folder, WEIGHTS))
            create(SMOLLM3, RECIPE, folder, "--quantize", "q4_K_M")
        for name, changes in VARIANTS.items():
            recipe = RECIPE.replace(WEIGHTS, SMOLLM3)
            for old, new in changes.items():
                recipe = recipe.replace(old, new)
            create(name, recipe, folder)


def create(name: str, recipe: str, folder: str, *options: str) -> None:
    Path(folder, "Modelfile").write_text(recipe, encoding="utf-8")
    subprocess.run([pinned_ollama(), "create", name, *options], check=True, cwd=folder)


def download() -> Path:
    """The folder of the weights. Each file is named, since a mirror may not list them."""
    index = Path(hf_hub_download(REPOSITORY, "model.safetensors.index.json"))
    shards = set(json.loads(index.read_bytes())["weight_map"].values())
    for name in ("config.json", "tokenizer.json", *shards):
        hf_hub_download(REPOSITORY, name, revision=index.parent.name)
    return index.parent


def convert(weights: Path, target: Path) -> None:
    config = json.loads((weights / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "smollm3")
    add_sizes(writer, config)
    add_tokenizer(writer, json.loads((weights / "tokenizer.json").read_bytes()), config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, bits in read_tensors(weights):
        if name.endswith("q_proj.weight"):
            bits = interleave_halves(bits, config["num_attention_heads"])
        if name.endswith("k_proj.weight"):
            bits = interleave_halves(bits, config["num_key_value_heads"])
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        if bits.ndim == 1:  # norms must be F32, and a BF16 is the top half of one
            writer.add_tensor(gguf_name, (bits.astype(np.uint32) << 16).view(np.float32))
        else:
            writer.add_tensor(gguf_name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)  # Ollama quantizes only F16 and F32 files
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def add_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]
) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in vocabulary.items()}
    for added in tokenizer["added_tokens"]:
        # A control token is never written out, and Ollama must see <tool_call> to parse a call.
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    in_order = [tokens[number] for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list([text for text, _ in in_order])
    writer.add_token_types([kind for _, kind in in_order])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def read_tensors(weights: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each BF16 tensor as its raw 16 bits, since numpy has no such type."""
    for path in sorted(weights.glob("*.safetensors")):
        content = np.memmap(path, np.uint8, "r")
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        header = json.loads(content[8:start].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            first, last = entry["data_offsets"]
            bits = content[start + first : start + last].view(np.uint16)
            yield name, bits.reshape(entry["shape"])


def interleave_halves(matrix: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates the two halves of a head together, and GGUF rotates adjacent rows."""
    halves = matrix.reshape(heads, 2, -1, matrix.shape[1])
    return halves.swapaxes(1, 2).reshape(matrix.shape)


if __name__ == "__main__":
    main()
