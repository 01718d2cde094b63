"""Write a SmolLM2 or SmolLM3 model as llama.cpp's file, in 16 bits."""

import json
from pathlib import Path

import gguf
from safetensors import safe_open
from transformers import AutoConfig, AutoTokenizer

from planwrite.models.interface import head_size

WORD_SPLITTERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
"""By the kind of model, llama.cpp's name for how its tokenizer cuts text."""


def write_gguf(folder: Path, path: Path) -> None:
    config, tokenizer = AutoConfig.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, config.model_type)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)

    tokens = tokenizer.convert_ids_to_tokens(list(range(config.vocab_size)))
    added, kinds = tokenizer.get_added_vocab(), gguf.TokenType
    merges = json.loads((folder / "tokenizer.json").read_bytes())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(WORD_SPLITTERS[config.model_type])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if token in added else kinds.NORMAL for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    if tokenizer.bos_token_id is not None:
        writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for source in sorted(folder.glob("model*.safetensors")):
        with safe_open(source, "pt") as file:
            for name in sorted(file.keys()):
                weight = file.get_tensor(name)
                weight = (weight.half() if weight.ndim == 2 else weight.float()).numpy()
                if name.endswith(("q_proj.weight", "k_proj.weight")):
                    # llama.cpp rotates neighbouring pairs, where transformers rotates halves.
                    halves = weight.reshape(-1, 2, head_size(config) // 2, weight.shape[1])
                    weight = halves.swapaxes(1, 2).reshape(weight.shape)
                renamed = names.get_name(name, try_suffixes=[".weight"]) or name
                writer.add_tensor(renamed, weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(path)
