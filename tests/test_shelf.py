"""What one launch leaves on disk for the next."""

import numpy as np
import pytest
from support.tiny_models import EIGHT_BIT, build_tiny_model

from planwrite.backends.pretrained.cowriter import PretrainedCoWriter
from planwrite.models.cpu import shelf, weights
from planwrite.models.cpu.llama import Int8Llama
from planwrite.models.loading import load_model
from planwrite.story import Beat, Place, ProseRequest, Sampling

OPENING = list(range(1, 101))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANWRITE_DEVICE", "cpu")
    monkeypatch.setenv("PLANWRITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(shelf, "_SMALLEST_MODEL_BYTES", 0)
    monkeypatch.setattr(shelf, "_BYTES_LEFT_FREE", 0)
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    return build_tiny_model(tmp_path / "model", **EIGHT_BIT)


def launch(folder):
    model = load_model(str(folder), lambda *_: None)
    model.expect(OPENING)
    log_probs = model.branch(
        [[*OPENING, 7, 8], [*OPENING[:70], 9], OPENING], lambda: None
    ).log_probs
    return np.append(log_probs, model.inner_states([OPENING], 50, lambda: None))


def test_a_second_launch_rounds_nothing_and_reads_no_opening(folder, monkeypatch):
    first, read, real = launch(folder), [], Int8Llama.read
    monkeypatch.delattr(weights, "rounded_layer")
    monkeypatch.setattr(Int8Llama, "read", lambda *a: read.extend(a[1]) or real(*a))
    np.testing.assert_array_equal(launch(folder), first)
    assert len(read) < 10


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-40], lambda b: bytes(len(b)), lambda b: bytes([b[0] ^ 1]) + b[1:]],
    ids=["cut short", "zeros", "one bit"],
)
def test_damaged_files_are_made_again(folder, cache, damage):
    first = launch(folder)
    whole = {path: path.read_bytes() for path in cache.glob("*/*")}
    for path, content in whole.items():
        path.write_bytes(damage(content))
    np.testing.assert_array_equal(launch(folder), first)
    assert whole == {path: path.read_bytes() for path in cache.glob("*/*")} != {}


def test_a_running_model_outlives_its_files(folder, cache):
    launch(folder)
    running = load_model(str(folder), lambda *_: None)
    before = running.branch([OPENING], lambda: None).log_probs
    for path in [*cache.glob("*/*")]:
        shelf.Shelf(path.parent).put(path.name, np.zeros(1, np.int32))
    build_tiny_model(folder, **EIGHT_BIT | {"initializer_range": 0.05})
    running.batcher.keep_only([])
    np.testing.assert_array_equal(running.branch([OPENING], lambda: None).log_probs, before)


def test_new_weights_replace_the_old_and_only_two_models_are_kept(folder, cache, tmp_path):
    first = launch(folder)
    (cache / "my-own").mkdir()
    build_tiny_model(folder, **EIGHT_BIT | {"initializer_range": 0.05})
    assert not np.allclose(launch(folder), first)
    assert len([*cache.iterdir()]) == 2
    for name in "ab":
        launch(build_tiny_model(tmp_path / name, **EIGHT_BIT))
    assert len([*cache.iterdir()]) == 3
    assert (cache / "my-own").exists()


@pytest.mark.parametrize("place", ["off", "model/config.json/cache"])
def test_a_launch_needs_no_cache(folder, tmp_path, monkeypatch, place):
    first, before = launch(folder), {*tmp_path.rglob("*")}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLANWRITE_CACHE", place)
    np.testing.assert_array_equal(launch(folder), first)
    assert {*tmp_path.rglob("*")} == before


def test_no_opening_holds_a_word_of_the_writers(small_model):
    model, openings = load_model(small_model, lambda *_: None), []

    def note(opening):
        openings.append(model.tokenizer.decode(opening))
        raise InterruptedError

    model.expect, writer, secret = note, PretrainedCoWriter(model), "Zofia hid it."
    with pytest.raises(InterruptedError):
        writer.write(Place(secret, "static", (Beat.of("Zofia", ("",)),), 0), 1, Sampling(1), print)
    texts = dict.fromkeys(["title", "passage", "instruction", "earlier", "lead_in"], secret)
    for kind in ("continue", "revise", "summarise"):
        with pytest.raises(InterruptedError):
            writer.compose(ProseRequest(kind=kind, **texts), 1, Sampling(1), print)
    assert len(set(openings)) == 4
    assert "Zofia" not in "".join(openings)
