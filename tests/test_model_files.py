import shutil
from contextlib import closing

import pytest
import torch
from huggingface_hub import constants, snapshot_download
from safetensors.torch import save_file
from support.hub import MODEL, Hub
from support.tiny_models import EIGHT_BIT, build_network, build_tokenizer

from planwrite import PlanWriteError
from planwrite.models.cpu.shelf import Shelf
from planwrite.models.cpu.weights import Weights
from planwrite.models.download import locate
from planwrite.models.loading import load_model, load_network

TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}<|end|>{% endfor %}"


def load(name):
    return load_model(str(name), lambda *_: None)


def find(name=MODEL):
    return locate(name, lambda *_: None, lambda _: None)


def is_prompted_as_a_chat(model):
    prompt = model.tokenizer.encode_prompt("Hi", [("Ask", "Say")])
    return "assistant: Say" in model.tokenizer.decode(prompt)


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.fixture
def hub(tiny_model, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_model, tmp_path / "served")
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    (folder / "notes.txt").write_text("One line.\nAnother line.\n")
    with closing(Hub(folder)) as hub:
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        yield hub


@pytest.mark.parametrize("stale", ["model-old", "model-00001-of-00009", "model_z", "model"])
def test_the_8_bit_loader_reads_the_weights_that_transformers_reads(tmp_path, stale):
    network = build_network(build_tokenizer(), **EIGHT_BIT)
    network.save_pretrained(tmp_path, max_shard_size="500KB")
    others = {name: weight + 1 for name, weight in network.state_dict().items()}
    save_file(others, tmp_path / f"{stale}.safetensors", {"format": "pt"})
    expected, weights = load_network(tmp_path, torch.float32), Weights(tmp_path, Shelf(None))
    for name, weight in expected.state_dict().items():
        assert torch.equal(weights.read(name, *weight.shape), weight)


def test_a_template_file_is_downloaded_and_old_shards_are_not(hub):
    shutil.copy(hub.folder / "model.safetensors", hub.folder / "model-old.safetensors")
    assert is_prompted_as_a_chat(load(MODEL))
    assert not any("model-old" in request for request in hub.requests)


@pytest.mark.parametrize("keeps_list", [True, False])
@pytest.mark.parametrize("has_template", [True, False])
def test_a_cached_model_gets_its_template_once(hub, tmp_path, keeps_list, has_template):
    if not has_template:
        (hub.folder / "chat_template.jinja").unlink()
    snapshot_download(MODEL, ignore_patterns="*.jinja")
    if not keeps_list:
        shutil.rmtree(next(tmp_path.glob("cache/*/trees")))
    assert is_prompted_as_a_chat(load(MODEL)) == has_template
    hub.requests.clear()
    find()
    assert hub.requests == []


def test_a_cached_model_starts_offline_and_says_that_its_template_is_missing(hub, caplog):
    snapshot_download(MODEL, ignore_patterns="*.jinja")
    hub.close()
    assert not is_prompted_as_a_chat(load(MODEL))
    assert "chat template of someone/tiny could not be downloaded" in caplog.text


@pytest.mark.parametrize(
    "name", ["model.safetensors", "tokenizer.json", "config.json", "notes.txt"]
)
def test_a_download_that_was_cut_short_is_fetched_again(hub, name):
    cached = find() / name
    cut_short(cached)
    find()
    assert cached.read_bytes() == (hub.folder / name).read_bytes()
    cut_short(cached)
    hub.close()
    with pytest.raises(PlanWriteError, match=f"{name} is incomplete.* Connect to the internet"):
        load(MODEL)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "pytorch_model.bin"])
def test_a_folders_file_that_was_cut_short_is_named(tiny_model, tmp_path, name):
    folder = shutil.copytree(tiny_model, tmp_path / "copy")
    if name.endswith(".bin"):
        torch.save(load_network(folder, torch.float32).state_dict(), folder / name)
        (folder / "model.safetensors").unlink()
        load(folder)
    cut_short(folder / name)
    with pytest.raises(PlanWriteError, match=f"{name} is incomplete.* Download or copy that file"):
        load(folder)
