"""The shared cache, the batcher, and the two networks that run on them."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.tiny_models import EIGHT_BIT, build_network, build_tiny_model, build_tokenizer
from transformers import AutoModelForCausalLM

from planwrite import PlanWriteError
from planwrite.backends.pretrained.examples import EXAMPLE_SENTENCES
from planwrite.models.batching import BatchedModel, Batcher
from planwrite.models.gpu import GraphedNetwork
from planwrite.models.loading import load_model

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif("not torch.cuda.is_available()"))]
FULL_STOP_IS_9 = SimpleNamespace(encode=lambda _: [9])


def nothing():
    pass


@pytest.fixture
def on_cpu(monkeypatch):
    monkeypatch.setenv("PLANWRITE_DEVICE", "cpu")
    threads = torch.get_num_threads()
    torch.set_num_threads(2)  # The suite runs on one, and the kernels divide their work.
    yield lambda name: load_model(str(name), lambda *_: None)
    torch.set_num_threads(threads)


@torch.inference_mode()
def inner_state(network, prompt):
    inputs = torch.tensor([list(prompt)], device=network.device)
    return network(inputs, output_hidden_states=True).hidden_states[1][0, -1].cpu().numpy()


def walk(model, prompt):
    branches = model.branch([prompt] * 3, nothing)
    branches.advance([0, 1, 2], [11, 12, 13])
    branches.advance([2, 0], [14, 15])
    return branches.log_probs[0]


@torch.inference_mode()
def plainly(network, prompt):
    tokens = torch.tensor([[*prompt, 13, 14]], device=network.device)
    return network(tokens).logits[0, -1].float().log_softmax(-1).cpu().numpy()


class Ledger:
    """A network whose logits are the tokens that it finds along a slot's path."""

    device, capacity, rows = "cpu", 40, 4

    def __init__(self):
        self.tokens, self.seen = np.zeros(self.capacity), np.zeros((self.capacity, 12))
        self.fails = False

    def read(self, tokens, paths):
        if self.fails:
            raise RuntimeError("broken")
        self.tokens[[path[-1] for path in paths]] = tokens
        paths = [path for path in paths if len(path) <= 12]
        for path in paths:
            self.seen[path[-1]] = np.pad(self.tokens[path], (0, 12 - len(path)))

    def logits(self, slots):
        return self.seen[slots]


def found(batcher, sequences):
    rows = batcher.logits(sequences, [1] * len(sequences), nothing)
    return [row[row > 0].tolist() for row in rows]


SEQUENCES = st.lists(st.lists(st.integers(1, 2), min_size=1, max_size=12), min_size=1, max_size=3)


@given(st.lists(SEQUENCES, max_size=12))
def test_a_cache_that_overflows_never_mixes_sequences(requests):
    batcher = Batcher(Ledger())
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda request: found(batcher, request), requests)) == requests


def test_no_token_is_read_twice():
    batcher = Batcher(Ledger())
    found(batcher, [[1, 2, 3, 4], [1, 2, 3, 5]])
    found(batcher, [[1, 2, 3, 4], [1, 2, 6]])
    assert batcher.tokens_read == 6


def test_spare_rows_read_ahead_in_a_text_that_is_being_copied():
    batcher, text = Batcher(Ledger()), [1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4]
    for length in range(8, 13):
        assert found(batcher, [text[:length]]) == [text[:length]]
    assert batcher.passes == 2


def test_spare_rows_read_each_branch_to_its_full_stop():
    model = BatchedModel("", Ledger(), FULL_STOP_IS_9, 20)
    branches = model.branch([[1, 2, 3], [1, 2, 4]], nothing)
    branches.advance([1], [5])
    ended = [[1, 2, 3, 9], [1, 2, 4, 5, 9]]
    assert found(model.batcher, ended) == ended
    assert model.batcher.passes == 2


def test_a_failed_pass_leaves_nothing_false_in_the_cache():
    batcher = Batcher(network := Ledger())
    network.fails = True
    with pytest.raises(RuntimeError, match="broken"):
        found(batcher, [[1, 2, 3]])
    network.fails = False
    assert found(batcher, [[1, 2, 3]]) == [[1, 2, 3]]


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param({}, id="plain"),
        pytest.param({"num_key_value_heads": 1, "tie_word_embeddings": True}, id="shared keys"),
        pytest.param({"head_dim": 128}, id="wide heads"),
        pytest.param({"kind": "smollm3", "no_rope_layer_interval": 2}, id="some without positions"),
        pytest.param({"kind": "qwen2", "num_key_value_heads": 1}, id="biases"),
        pytest.param({"kind": "qwen3", "num_key_value_heads": 1}, id="a norm for each head"),
    ],
)
def test_eight_bits_follow_the_full_model(tmp_path, on_cpu, shape):
    network = build_network(tokenizer := build_tokenizer(), **EIGHT_BIT | shape)
    for vector in (own for own in network.parameters() if own.ndim == 1):
        vector.data += 0.3 * torch.randn_like(vector)  # Biases start as 0, and norms as 1.
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path)
    model = on_cpu(tmp_path)
    assert isinstance(model, BatchedModel)
    for prompt in (range(1, 150), [*range(1, 100), 7, 8, 9], [5]):
        expected = plainly(network, prompt)
        assert np.std(walk(model, prompt) - expected) < 0.1 * np.std(expected)
        inner = inner_state(network, prompt)
        assert np.std(
            model.inner_states([prompt], len(prompt) - 1, nothing) - inner
        ) < 0.1 * np.std(inner)


def test_eight_bits_keep_a_real_models_loss(small_model, on_cpu):
    model = on_cpu(small_model)
    tokens = model.tokenizer.encode(" ".join(EXAMPLE_SENTENCES))
    [ours] = model.log_likelihoods([(tokens[:1], tokens[1:])], nothing)
    network, inputs = (
        AutoModelForCausalLM.from_pretrained(small_model).float(),
        torch.tensor([tokens]),
    )
    with torch.inference_mode():
        loss = float(network(inputs, labels=inputs).loss)
    assert -ours / len(tokens[1:]) == pytest.approx(loss, rel=0.02)


def test_company_and_cache_change_no_bit_and_share_passes(tmp_path, on_cpu):
    folder = build_tiny_model(tmp_path, **EIGHT_BIT)
    prompts = [[*range(1, 30 + 7 * n), n] for n in range(4)]
    alone = [walk(on_cpu(folder), prompt) for prompt in prompts]
    model = on_cpu(folder)
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda prompt: walk(model, prompt), prompts))
    np.testing.assert_array_equal(together, alone)
    assert model.batcher.passes < 12


_MULTIPLY = """
import numpy as np
from planwrite.models.cpu import linear, tiles
if {emulated}:
    # VNNI's one instruction, spelled out, so that its path is checked on any processor.
    def call(builder, name, result, *given, real=tiles._call):
        if "vpdpbusd" not in name:
            return real(builder, name, result, *given)
        sums, unsigned, signed = given
        wide = tiles.ir.VectorType(result.element, 64)
        products = builder.mul(builder.zext(unsigned, wide), builder.sext(signed, wide))
        for first in range(4):
            picks = result([*range(first, 64, 4)])
            sums = builder.add(sums, builder.shuffle_vector(products, products, picks))
        return sums
    tiles._call = call
random = np.random.default_rng(0)
weight, inputs = random.normal(size=(70, 580)), random.normal(size=(8, 580))
inputs[:4, 5] = 300  # One huge activation: after the turn, many bytes are near their limit.
weight[:9, 5] = 300
weight[4:9, 4] = inputs[2:4, 4] = 300  # And so are both of the neighbours that AVX2 adds.
weight[9], weight[10], inputs[4] = 1, -1, 1  # Every product of a run has one sign.
weight[11] = inputs[5]
layer = linear.Linear(linear.rounded_layer(weight.astype("f4")), len(weight))
outputs = layer(inputs.astype("f4"))
lengths = np.outer(*(np.linalg.norm(rows, axis=1) for rows in (inputs, weight)))
assert np.abs((outputs - inputs @ weight.T) / lengths).max() < 0.02
bytes_in, bytes_out = (linear._quantise(a.astype("f4"), 0.0, a is weight) for a in (inputs, weight))
unbiased = (bytes_out[0].view("u1") - np.uint8(tiles.BIAS)).view("i1")
exact = bytes_in[0].astype(int) @ unbiased.T.astype(int) * np.outer(bytes_in[1], bytes_out[1])
np.testing.assert_allclose(outputs, exact, rtol=1e-6)
print(tiles.INSTRUCTIONS)
"""


@pytest.mark.parametrize("instructions", ["avx512vnni", "avx2", "plain"])
def test_each_kind_of_processor_gives_the_exact_sums(tmp_path, instructions):
    if instructions == "avx2" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("needs AVX2")
    # With AVX-512 itself turned off again, LLVM uses none of it.
    features = {"avx512vnni": "+avx512vnni,-avx512f", "avx2": "+avx2", "plain": ""}[instructions]
    processor = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    environment = os.environ | processor | {"NUMBA_CACHE_DIR": str(tmp_path)}
    script = _MULTIPLY.format(emulated=instructions == "avx512vnni")
    used = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert used.strip() == instructions


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", ["llama", "qwen2", "qwen3", "smollm3"])
def test_the_gpu_network_equals_a_plain_forward_pass(kind, device):
    network = build_network(build_tokenizer(), kind, num_key_value_heads=1).to(device)
    model = BatchedModel(kind, GraphedNetwork(network, 2048), FULL_STOP_IS_9, 1024)
    for prompt in (range(1, 150), [*range(1, 100), 7, 8, 9], [5]):
        np.testing.assert_allclose(walk(model, prompt), plainly(network, prompt), atol=2e-3)
        [inner] = model.inner_states([prompt], len(prompt) - 1, nothing)
        np.testing.assert_allclose(inner, inner_state(network, prompt), atol=2e-3)


def test_a_pass_that_cannot_be_recorded_runs_plainly(caplog):
    """With no GPU, recording fails at its first call."""
    if torch.cuda.is_available():
        pytest.skip("needs a machine with no GPU")
    graphed = GraphedNetwork(network := build_network(build_tokenizer()), 64)
    graphed.uses_graphs = True
    model = BatchedModel("", graphed, FULL_STOP_IS_9, 32)
    np.testing.assert_allclose(walk(model, [5]), plainly(network, [5]), atol=2e-3)
    assert caplog.text.count("could not record") == 1


@torch.inference_mode()
def test_the_gpu_step_needs_no_value_from_the_device():
    """A CUDA graph forbids that, and a tensor on the meta device has no values to give."""
    pool = GraphedNetwork(build_network(build_tokenizer()).to("meta"), 64)
    inputs = torch.zeros(16, 3, dtype=torch.long, device="meta")
    assert pool.step(inputs, torch.zeros(16, 64, dtype=torch.bool, device="meta")) is None


@pytest.mark.parametrize("size", ["intermediate_size", "num_key_value_heads", "vocab_size"])
def test_weights_that_do_not_fit_their_config_are_refused(tmp_path, on_cpu, size):
    path = build_tiny_model(tmp_path, **EIGHT_BIT) / "config.json"
    config = json.loads(path.read_text())
    path.write_text(json.dumps(config | {size: config[size] // 2}))
    with pytest.raises(PlanWriteError, match="do not fit"):
        on_cpu(tmp_path)
