import io
import os
from contextlib import redirect_stderr
from functools import cache

import pytest
from hypothesis import settings
from support.desk import Desk
from support.postgres import postgres, postgres_url  # noqa: F401
from support.tiny_models import build_tiny_model
from support.toy_corpus import write_corpus

from planwrite.backends.registry import load_cowriter
from planwrite.cli import main
from planwrite.store.database import Database

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ON_BOTH_BACKENDS = {
    "test_backup",
    "test_comparisons",
    "test_drafts",
    "test_guests",
    "test_rating",
    "test_store",
    "test_study_setup",
    "test_worker",
}


@pytest.fixture(autouse=True, scope="session")
def model_cache(tmp_path_factory):
    os.environ["PLANWRITE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can touch the user's own data folder or settings."""
    own = {name for name in os.environ if name.startswith("PLANWRITE_")}
    for name in own - {"PLANWRITE_CACHE"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PLANWRITE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def pytest_generate_tests(metafunc):
    """A test in those files runs on both, unless it parametrises `backend` itself."""
    test = metafunc.definition
    chosen = any(mark.args[0] == "backend" for mark in test.iter_markers("parametrize"))
    if "backend" in metafunc.fixturenames and test.path.stem in ON_BOTH_BACKENDS and not chosen:
        metafunc.parametrize("backend", ["sqlite", "postgresql"])


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture
def database_location(backend, request, tmp_path):
    if backend == "sqlite":
        return tmp_path / "test.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def blank_location(backend, request, tmp_path):
    """Where there are no tables yet, for a test that makes or changes them."""
    if backend == "sqlite":
        return tmp_path / "blank.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database_in_use(database_location, backend, monkeypatch):
    """The location, set as the one that commands use."""
    prefix = "sqlite:///" if backend == "sqlite" else ""
    monkeypatch.setenv("PLANWRITE_DATABASE_URL", f"{prefix}{database_location}")
    return database_location


@pytest.fixture
def database(database_location):
    database = Database(database_location)
    yield database
    database.close()


@pytest.fixture
def desk(database):
    return Desk(database)


@pytest.fixture(scope="session")
def small_model():
    return "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small_writer(small_model):
    return load_cowriter(small_model, lambda *_: None)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder with an untrained model: the hardest case for the promises about sentences."""
    return str(build_tiny_model(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    assert main(["prepare", str(write_corpus(folder / "toy.csv")), f"--out={folder}/corpus"]) == 0
    return folder / "corpus"


@pytest.fixture(scope="session")
def trained(tmp_path_factory, toy_corpus):
    """The folder of a system that has been trained on the toy corpus."""

    @cache
    def train(system, *options):
        folder = tmp_path_factory.mktemp("trained") / system
        command = ["train", system, str(toy_corpus), f"--out={folder}", "--preset=tiny"]
        with redirect_stderr(io.StringIO()):
            assert main([*command, *(options or ["--epochs=30"])]) == 0
        return str(folder)

    return train


@pytest.fixture(scope="session")
def two_stage(trained, tiny_model):
    return trained("two-stage", f"--backbone={tiny_model}", "--epochs=3", "--learning-rate=0.01")
