"""Train one of the four systems of Plan-and-Write on a prepared corpus."""

import json
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors.torch import save

from planwrite.corpus.formats import CorpusStory
from planwrite.corpus.prepared import Prepared
from planwrite.corpus.splits import TRAIN, VALID
from planwrite.errors import PlanWriteError
from planwrite.models import catalogue, hardware
from planwrite.models.checkpoint import PROGRESS, Description, save_checkpoint
from planwrite.models.recurrent.networks import Batch, build_network
from planwrite.models.recurrent.systems import SYSTEMS, EncodedStory, Example, examples
from planwrite.models.recurrent.words import WordTokenizer, commonest_words
from planwrite.text.casing import learn_spellings
from planwrite.training import run_folder
from planwrite.training.loop import Outcome, Task, Training
from planwrite.training.presets import Precision, Preset


@dataclass(frozen=True)
class Request:
    system: str
    preset_name: str
    preset: Preset
    seed: int = 1
    max_steps: int | None = None


def train(request: Request, corpus: Prepared, folder: Path) -> None:
    """Goes on from where an earlier run into the same folder stopped."""
    (stories, train_digest), (held_out, valid_digest) = corpus.read(TRAIN), corpus.read(VALID)
    run = _describe_run(request, [train_digest, valid_digest])
    is_finished = run_folder.is_finished(folder, run)
    accelerator = _accelerator(request.preset.recipe.precision)
    is_main = accelerator.is_main_process
    accelerator.wait_for_everyone()
    if not is_finished:
        with run_folder.claimed(folder, run) if is_main else nullcontext():
            trainer = _SystemTrainer(accelerator, request, stories, held_out)
            with hardware.memory_errors_explained(
                "Lower --batch-size, or choose a smaller preset."
            ):
                outcomes = trainer.train(folder / PROGRESS)
            is_finished = all(outcome.is_finished for outcome in outcomes.values())
            if is_main:
                made = {"run": run, "finished": is_finished, "corpus": corpus.manifest}
                trainer.save(folder, outcomes, made)
    if is_main:
        if is_finished:
            run_folder.clear_progress(folder)
        catalogue.register(folder)
        state = "is trained" if is_finished else "can be used, or trained on with the same command"
        print(f"{folder} {state}.", file=sys.stderr)
    accelerator.end_training()


def _accelerator(precision: Precision) -> Accelerator:
    on_gpu = torch.cuda.is_available()
    has_bfloat16 = torch.cuda.is_bf16_supported(False) if on_gpu else hardware.cpu_has_bfloat16()
    if precision == "bf16" and not has_bfloat16:
        raise PlanWriteError("This processor has no bfloat16 instructions. Leave out --precision.")
    is_mixed = has_bfloat16 and precision != "fp32"
    return Accelerator(cpu=not on_gpu, mixed_precision="bf16" if is_mixed else "no")


def _describe_run(request: Request, digests: list[str]) -> run_folder.Run:
    preset = request.preset
    recipe = {k.replace("_", " "): v for k, v in asdict(preset.recipe).items() if k != "precision"}
    run = {"system": request.system, "preset": request.preset_name, "corpus": digests}
    sizes = {"vocabulary size": preset.words, "story length": preset.sentences}
    return dict(json.loads(json.dumps({**run, "seed": request.seed, **sizes, **recipe})))


class _SystemTrainer:
    def __init__(
        self,
        accelerator: Accelerator,
        request: Request,
        stories: Sequence[CorpusStory],
        held_out: Sequence[CorpusStory],
    ) -> None:
        self._accelerator, self._request = accelerator, request
        self._system, most = SYSTEMS[request.system], request.preset.sentences
        self._shapes = {
            part: request.preset.shapes[f"{request.system} {part}"] for part in self._system.parts
        }
        if (cut := sum(len(s.sentences) > most for s in stories)) and accelerator.is_main_process:
            print(f"{cut:,} stories are cut to this preset's {most} sentences.", file=sys.stderr)
        sides = [
            [replace(s, sentences=s.sentences[:most], storyline=s.storyline[:most]) for s in side]
            for side in (stories, held_out)
        ]
        sentences = [sentence for story in sides[0] for sentence in story.sentences]
        words = commonest_words([*sentences, *(s.title for s in sides[0])], request.preset.words)
        self._tokenizer = WordTokenizer(words, learn_spellings(sentences, words))
        self._sides = [
            [EncodedStory.of(self._tokenizer, s.title, s.storyline, s.sentences) for s in side]
            for side in sides
        ]

    def train(self, progress_folder: Path) -> dict[str, Outcome]:
        request, system = self._request, self._system
        outcomes: dict[str, Outcome] = {}
        for part, shape in self._shapes.items():
            torch.manual_seed(request.seed)
            network = build_network(system, len(self._tokenizer.words), shape)
            train, valid = (
                [example for story in side for example in examples(system, part, story)]
                for side in self._sides
            )
            task = Task(f"{request.system} {part}", network, train, valid, _lengths, Batch.of)
            # A batch holds as many stories' worth of examples, however a system divides them.
            size = round(request.preset.recipe.batch_size * len(train) / len(self._sides[0]))
            recipe = replace(request.preset.recipe, batch_size=size)
            path = progress_folder / f"{part}.safetensors"
            training = Training(self._accelerator, task, recipe, request.seed, path)
            outcomes[part] = training.run(request.max_steps)
        return outcomes

    def save(self, folder: Path, outcomes: dict[str, Outcome], made: dict[str, object]) -> None:
        accelerator = self._accelerator
        made = made | {
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": {name: version(name) for name in ("planwrite", "torch", "accelerate")},
            "device": accelerator.device.type,
            "processes": accelerator.num_processes,
            "mixed_precision": accelerator.mixed_precision,
            "steps": {part: outcome.steps for part, outcome in outcomes.items()},
            "seconds": round(sum(outcome.seconds for outcome in outcomes.values())),
        }
        description = Description(
            self._request.system,
            self._system.schema,
            {str(part): shape for part, shape in self._shapes.items()},
            max(len(story.sentences) for story in self._sides[0]),
            made,
            {part: outcome.curve for part, outcome in outcomes.items()},
        )
        weights = {
            f"{part}.{name}": value
            for part, outcome in outcomes.items()
            for name, value in outcome.weights.items()
        }
        save_checkpoint(folder, description, self._tokenizer, save(weights))


def _lengths(example: Example) -> tuple[int, int]:
    return len(example.target), len(example.source)
