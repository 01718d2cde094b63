"""Put a chat into a request that a model server accepts."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import openai

from planwrite.models.server_errors import complaint_in, refuses_access


@dataclass
class Chat:
    """A request, and its reply as far as it has come."""

    messages: list[dict[str, str]]
    temperature: float
    seed: int
    grammar: str = ""
    """In GBNF, for a server that `takes_grammars`."""
    reply: str = ""
    """Without the reasoning that some models put first. Emptied if the request fails."""
    is_finished: bool = False
    is_cut_off: bool = False
    """It finished at a limit on its length, not where the model chose."""


class Feature(Enum):
    """What a request can do without, in the order in which to give it up."""

    GRAMMAR = auto()
    NO_THINKING = auto()
    SEED = auto()
    TEMPERATURE_ABOVE_ONE = auto()
    TEMPERATURE = auto()
    SYSTEM_ROLE = auto()


# Where each kind of server takes a grammar.
GRAMMAR_FIELDS: dict[str, Callable[[str], dict[str, Any]]] = {
    "llamacpp": lambda grammar: {"grammar": grammar},
    "vllm": lambda grammar: {"structured_outputs": {"grammar": grammar}},
}
_NAMED_AS = {
    Feature.GRAMMAR: r"grammar|structured.output",
    Feature.NO_THINKING: r"reasoning.?(?:effort|value)|\bthink",
    Feature.SEED: r"(?:\b|_)seed\b",
    Feature.TEMPERATURE_ABOVE_ONE: r"temperature",
    Feature.TEMPERATURE: r"temperature",
    Feature.SYSTEM_ROLE: r"system\W+(?:role|message|prompt|instruction)|(?:role|support)\W+system"
    r"|developer instruction|roles must alternate|only user and assistant",
}


def kind_of_server(models: list[dict[str, Any]]) -> str:
    """Most servers give their own name as their models' owner. Ollama gives the publisher."""
    for model in models:
        owner = str(model.get("owned_by"))
        if owner == "library" or re.search(rf"(?:^|/){re.escape(owner)}/[^/]+:", model["id"]):
            return "ollama"
    return str(models[0].get("owned_by")) if models else ""


def features_for(chat: Chat, kind: str) -> set[Feature]:
    is_wanted = {
        Feature.GRAMMAR: bool(chat.grammar) and kind in GRAMMAR_FIELDS,
        Feature.NO_THINKING: kind == "ollama",
        Feature.TEMPERATURE_ABOVE_ONE: chat.temperature > 1,
        Feature.SYSTEM_ROLE: [each["role"] for each in chat.messages[:2]] == ["system", "user"],
    }
    return {feature for feature in Feature if is_wanted.get(feature, True)}


def request_for(chat: Chat, kind: str, refused: Set[Feature]) -> dict[str, Any]:
    """The arguments of the client's `create`."""
    request: dict[str, Any] = {"messages": chat.messages}
    wanted = features_for(chat, kind)
    used = wanted - refused
    if Feature.GRAMMAR in used:
        request["extra_body"] = GRAMMAR_FIELDS[kind](chat.grammar)
    if Feature.NO_THINKING in used:
        request["reasoning_effort"] = "none"
    if Feature.SEED in used:
        request["seed"] = chat.seed % 2**31
    if Feature.TEMPERATURE in used:
        is_free = Feature.TEMPERATURE_ABOVE_ONE in used
        request["temperature"] = chat.temperature if is_free else min(chat.temperature, 1)
    if Feature.SYSTEM_ROLE in wanted & refused:
        system, user, *rest = chat.messages
        joined = f"{system['content']}\n\n{user['content']}"
        request["messages"] = [{"role": "user", "content": joined}, *rest]
    return request


def suspect(error: openai.APIError, used: Set[Feature]) -> Feature | None:
    """The feature to try without, if the error may be a refusal of one."""
    is_invalid = isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError)
    # A fault in a chat template or a grammar may come as a 500, or inside the stream.
    is_crash = isinstance(error, openai.InternalServerError) or type(error) is openai.APIError
    if not (is_invalid or is_crash) or refuses_access(error):
        return None
    clues = [complaint_in(error.body)]
    # vLLM gives its own types of error even inside the stream, and may leave out the cause.
    if is_invalid or error.type in ("BadRequestError", "InternalServerError"):
        # A grammar's parser has words of its own, and a body may only repeat the request.
        clues.append(f"grammar {error.body}")
    for clue in clues:
        for feature in Feature:
            if feature in used and re.search(_NAMED_AS[feature], clue, re.IGNORECASE):
                return feature
    return None
