"""Untrained models that take a moment to build."""

from string import ascii_uppercase

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

PROSE = (
    "She was too worried to finish her sandwich.",
    "Tom noticed a puddle under his kitchen sink.",
    "He called a plumber, who came that afternoon.",
    "Her uncle offered to help her practice.",
    "They spent every evening in an empty lot.",
    "That night, his father set it up in the yard.",
    "They took turns looking at the moon.",
    "By July he had far more than he could eat.",
    "She ran and ran, and the dog ran home with her.",
    '"Can I help you?" she called down.',
    '"We will go on Friday," he said, holding up the key.',
    "Then she took his arm and led him inside for tea.",
)
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
}
# Heads as wide as the 8-bit network needs. Narrower ones run on transformers.
EIGHT_BIT = {"hidden_size": 128, "intermediate_size": 192, "initializer_range": 0.08}


def build_tokenizer(style="bytes"):
    tokenizer = Tokenizer(models.BPE())
    if style == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
        )
        tokenizer.decoder = decoders.Metaspace()
        alphabet = ["\n", *map(chr, range(33, 127))]
    trainer = trainers.BpeTrainer(
        vocab_size=1500, initial_alphabet=alphabet, special_tokens=["<|end|>"], show_progress=False
    )
    texts = [*PROSE, *ascii_uppercase]
    tokenizer.train_from_iterator([f" {text}" for text in texts], trainer)
    tokenizer.add_tokens(["<think>"])
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<|end|>")


def build_network(tokenizer, kind="llama", **options):
    torch.manual_seed(0)
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    config = AutoConfig.for_model(kind, **SIZES | tokens | options)
    return AutoModelForCausalLM.from_config(config).eval()


def build_tiny_model(folder, kind="llama", style="bytes", **options):
    tokenizer = build_tokenizer(style)
    tokenizer.save_pretrained(folder)
    build_network(tokenizer, kind, **options).save_pretrained(folder)
    return folder
