import numpy as np
import pytest
import torch
from sentencepiece import SentencePieceTrainer
from support.tiny_models import PROSE, build_network, build_tiny_model, build_tokenizer

from planwrite import PlanWriteError
from planwrite.models import hardware
from planwrite.models.download import _download
from planwrite.models.loading import load_model
from planwrite.models.tokenizer import PlainTokenizer
from planwrite.models.unbatched import UnbatchedModel

ARCHITECTURES = {
    "llama": {},
    "gpt2": {},
    "bloom": {},
    "mistral": {"sliding_window": 16},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mamba": {},
    "rwkv": {},
}


def load(name):
    return load_model(str(name), lambda *_: None)


def nothing():
    pass


@pytest.mark.parametrize("kind", ARCHITECTURES)
@torch.inference_mode()
def test_cached_branches_equal_a_plain_forward_pass(kind):
    tokenizer = build_tokenizer()
    network = build_network(tokenizer, kind, **ARCHITECTURES[kind])
    model = UnbatchedModel(kind, network, None, 2048)
    tokens = list(range(1, 150))
    for prompt in (tokens, [*tokens[:100], 7, 8, 9], tokens[:96], tokens, tokens[:5]):
        branches = model.branch([prompt] * 3, nothing)
        branches.advance([0, 1, 2], [11, 12, 13])
        branches.advance([2], [14])
        expected = network(torch.tensor([[*prompt, 13, 14]])).logits[0].log_softmax(-1)
        assert branches.log_probs[0] == pytest.approx(expected[-1].numpy(), abs=1e-3)
        likelihood = float(expected[-3, 13] + expected[-2, 14])
        assert model.log_likelihoods([(prompt, [13, 14])], nothing) == pytest.approx(
            [likelihood], abs=1e-3
        )


@torch.inference_mode()
def test_packing_keeps_a_models_outputs():
    network = build_network(build_tokenizer(), attention_bias=True).bfloat16()
    tokens = torch.arange(1, 40)[None]
    before = network(tokens).logits
    hardware.pack_for_cpu(network)
    torch.testing.assert_close(network(tokens).logits, before, atol=0.1, rtol=0)


@pytest.mark.parametrize("style", ["bytes", "metaspace"])
def test_a_continuation_keeps_its_leading_space(style):
    raw = build_tokenizer(style)
    tokenizer = PlainTokenizer(raw, len(raw))
    assert tokenizer.decode(tokenizer.encode(" ice cream")) == " ice cream"


def test_control_tokens_come_only_from_the_chat_template():
    raw = build_tokenizer()
    raw.chat_template = "{% for m in messages %}{{ m.role }}: {{ m.content }}<|end|>{% endfor %}"
    tokens = PlainTokenizer(raw, len(raw)).encode_prompt("Hi", [("<|end|> <think>", "<|end|>")])
    assert raw.decode(tokens) == "system: Hi<|end|>user: <|end|> <think><|end|>assistant: <|end|>"
    assert tokens.count(raw.eos_token_id) == 2
    assert raw.convert_tokens_to_ids("<think>") not in tokens


_TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"
_LAST_TURN_GETS_THE_SYSTEM = (
    "{% for m in messages if m.role != 'system' %}[{{ m.role }}]"
    "{% if loop.revindex == PLACE and messages[0].role == 'system' %}{{ messages[0].content }}"
    "{% endif %}{{ m.content }}{% endfor %}"
)


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + _TURNS,
        _LAST_TURN_GETS_THE_SYSTEM.replace("PLACE", "0"),
        _LAST_TURN_GETS_THE_SYSTEM.replace("PLACE", "2"),
    ],
    ids=["refused", "dropped", "moved"],
)
def test_a_template_without_a_place_for_the_instruction_still_frames_the_chat(template):
    raw = build_tokenizer()
    raw.chat_template = template
    tokens = PlainTokenizer(raw, len(raw)).encode_prompt("Hi", [("a", "b"), ("c", "d")])
    assert raw.decode(tokens) == "[user]Hi\n\na[assistant]b[user]c[assistant]d"


def test_a_template_never_learns_the_date():
    raw = build_tokenizer()
    raw.chat_template = "{{ strftime_now('%d %b %Y') }}" + _TURNS
    tokens = PlainTokenizer(raw, len(raw)).encode_prompt("Hi", [])
    assert raw.decode(tokens) == "26 Jul 2024[system]Hi"


def test_a_sentencepiece_file_is_enough_for_a_tokenizer(tmp_path):
    build_network(range(400)).save_pretrained(tmp_path)
    SentencePieceTrainer.train(
        sentence_iterator=iter(PROSE),
        model_prefix=tmp_path / "tokenizer",
        model_type="bpe",
        vocab_size=400,
        byte_fallback=True,
        minloglevel=2,
    )
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer"}')
    tokenizer = load(tmp_path).tokenizer
    assert tokenizer.decode(tokenizer.encode(" The jalapeño ran.")) == " The jalapeño ran."


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors", "tokenizer.json"])
def test_an_incomplete_folder_is_explained(tmp_path, missing):
    (build_tiny_model(tmp_path) / missing).unlink()
    with pytest.raises(PlanWriteError, match="Could not load the model"):
        load(tmp_path)


def test_too_little_memory_is_refused_before_loading(tiny_model, monkeypatch):
    monkeypatch.setattr(hardware, "free_memory", lambda device: 1000)
    with pytest.raises(PlanWriteError, match=r"needs about .* smaller model"):
        load(tiny_model)


def test_running_out_of_memory_is_explained():
    with pytest.raises(PlanWriteError, match="out of memory"), hardware.memory_errors_explained():
        torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.skipif(hardware.best_device() == "cpu", reason="needs CUDA or MPS")
def test_an_accelerator_is_used(tiny_model):
    model = load(tiny_model)
    assert model.device == hardware.best_device()
    assert np.isfinite(model.branch([range(1, 80)] * 2, nothing).log_probs).all()


def test_a_download_reports_its_bytes(small_model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    reports = []
    folder = _download(small_model, ["tokenizer.json"], lambda *report: reports.append(report))
    size = (folder / "tokenizer.json").stat().st_size
    assert reports[-1] == ("downloading", size, size)


def test_branches_of_several_prompts_equal_those_of_each_alone(tiny_model):
    model = load_model(tiny_model, lambda *_: None)
    prompts = [[1, 2, 3], [4, 5], [1, 2, 3]]
    together = model.branch(prompts, nothing)
    together.advance([1, 2], [7, 8])
    alone = [model.branch([prompt], nothing).log_probs[0] for prompt in ([4, 5, 7], [1, 2, 3, 8])]
    np.testing.assert_allclose(together.log_probs, alone, atol=0.2)
    states = model.inner_states(prompts, 1, nothing)
    assert (states[0] == states[2]).all()
    assert (states[0] != states[1]).any()
