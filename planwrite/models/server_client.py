"""Chat with a model on an OpenAI-compatible server."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import Any
from urllib.parse import urlsplit

import anyio
import openai
from anyio.from_thread import start_blocking_portal
from openai.types.chat import ChatCompletionChunk

from planwrite import settings
from planwrite.errors import PlanWriteError
from planwrite.models.server_errors import ServerError, is_quota_spent, refuses_access, trouble
from planwrite.models.server_replies import ReplyHabits, text_in
from planwrite.models.server_requests import (
    GRAMMAR_FIELDS,
    Chat,
    Feature,
    features_for,
    kind_of_server,
    request_for,
    suspect,
)

_Stream = openai.AsyncStream[ChatCompletionChunk]

_RETRIES = 2
_RETRIES_UNTIL_THE_TIMEOUT = 1000
_CONNECT_SECONDS = 5.0
_PULSE_SECONDS = 0.1
_BROKEN_OFF = ("content_filter", "error", "abort")
_CUT_OFF = (None, "length", "model_length")
_WARNINGS = {
    Feature.GRAMMAR: "takes no grammar, so it may miss a keyword",
    Feature.SEED: "ignores the seed",
    Feature.TEMPERATURE: "ignores the creativity",
}
_log = logging.getLogger(__name__)


class ModelServer:
    def __init__(self, name: str) -> None:
        self.name = name
        self._url, self._key = settings.server_url(), settings.server_key()
        self._timeout = settings.server_timeout()
        self.address = urlsplit(self._url).netloc.rpartition("@")[2]
        self._model = name.removeprefix(settings.SERVER_PREFIX).strip()
        self._kind, self._has_met = "", False
        self._refused = frozenset[Feature]()
        self._habits = ReplyHabits()

    @property
    def takes_grammars(self) -> bool:
        """Known once the server has replied."""
        return self._kind in GRAMMAR_FIELDS and Feature.GRAMMAR not in self._refused

    def ask(
        self, chats: Sequence[Chat], is_over: Callable[[str], bool], pulse: Callable[[], None]
    ) -> None:
        """Stream the replies together, and raise `ServerError` only if none of them finishes.

        If `pulse` raises, the connections close at once.
        """
        with start_blocking_portal() as portal:
            work = portal.start_task_soon(self._ask, chats, is_over)
            while not wait([work], _PULSE_SECONDS).done:
                pulse()
            failure = work.result()
        if failure is None:
            return
        unfinished = [chat for chat in chats if not chat.is_finished]
        for chat in unfinished:
            chat.reply = ""
        # Not chained to the failure: a server's own words may quote the key.
        error = self._explained(failure)
        if len(unfinished) == len(chats):
            raise error
        if unfinished:
            _log.warning("%d of %d replies are left out. %s", len(unfinished), len(chats), error)

    async def _ask(self, chats: Sequence[Chat], is_over: Callable[[str], bool]) -> Exception | None:
        """Gives the reason why some replies did not finish, if any did not."""
        failures = list[Exception]()

        async def complete(client: openai.AsyncOpenAI, chat: Chat) -> None:
            try:
                await self._complete(client, chat, is_over)
            except Exception as error:  # The other replies go on.
                failures.append(error)

        try:
            async with self._client() as client:
                with anyio.fail_after(self._timeout):
                    if not self._has_met:
                        await self._meet(client)
                    async with anyio.create_task_group() as group:
                        for chat in chats:
                            group.start_soon(complete, client, chat)
        except Exception as error:
            return error
        return failures[0] if failures else None

    def _client(self) -> openai.AsyncOpenAI:
        # The client would add the user's OpenAI account from the environment, whatever the server.
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        ambient = [
            "OpenAI-Organization",
            "OpenAI-Project",
            *(x.split(":")[0].strip() for x in lines),
        ]
        headers: Any = dict.fromkeys(ambient, openai.omit)
        key = self._key or "none"
        return openai.AsyncOpenAI(
            default_headers=headers | {"Authorization": f"Bearer {key}"},
            base_url=self._url,
            api_key=key,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=_RETRIES,
        )

    async def _meet(self, client: openai.AsyncOpenAI) -> None:
        """Learn the kind of server from its list of models. A named model can do without it."""
        if self._model:
            client = client.with_options(max_retries=0, timeout=_CONNECT_SECONDS)
        try:
            models = _models_in((await client.models.with_raw_response.list()).text)
        except (openai.APIConnectionError, openai.InternalServerError, openai.RateLimitError):
            if self._model:
                return  # It may be starting, so ask again next time.
            raise
        except openai.APIStatusError as error:
            if refuses_access(error) and not self._model:
                raise
            models = []
        if not self._model:
            if len(models) != 1:
                offered = ", ".join(model["id"] for model in models[:10]) or "none that it lists"
                raise PlanWriteError(
                    f"Name the model as server:NAME. The server at {self.address} has {offered}."
                )
            self._model = models[0]["id"]
        self._kind, self._has_met = kind_of_server(models), True

    async def _complete(
        self, client: openai.AsyncOpenAI, chat: Chat, is_over: Callable[[str], bool]
    ) -> None:
        """Give up what the server refuses, one feature at a time, until the request works."""
        refused = self._refused
        while not chat.is_finished:
            used = features_for(chat, self._kind) - refused
            # A grammar leaves no room for reasoning, and so shows nothing of the model's habits.
            habits = ReplyHabits(answers_at_once=True) if Feature.GRAMMAR in used else self._habits
            try:
                stream = await self._open(client, request_for(chat, self._kind, refused))
                async with stream:
                    await _read(stream, chat, habits, is_over)
            except openai.APIError as error:
                if (feature := suspect(error, used)) is None:
                    raise
                refused |= self._refused | {feature}
        # Only now is it clear that these features were the cause.
        for feature in _WARNINGS.keys() & (refused - self._refused):
            _log.warning("The model %s %s.", self.name, _WARNINGS[feature])
        self._refused |= refused

    async def _open(self, client: openai.AsyncOpenAI, request: dict[str, Any]) -> _Stream:
        async def send(sender: openai.AsyncOpenAI) -> _Stream:
            stream: _Stream = await sender.chat.completions.create(
                model=self._model, stream=True, **request
            )
            return stream

        try:
            return await send(client)
        except openai.RateLimitError as error:
            has_named_a_wait = error.response.headers.keys() & {"retry-after", "retry-after-ms"}
            if has_named_a_wait or is_quota_spent(error):
                raise
        # The usual retries are over in two seconds, and most limits last for a minute.
        return await send(client.with_options(max_retries=_RETRIES_UNTIL_THE_TIMEOUT))

    def _explained(self, failure: Exception) -> PlanWriteError:
        if isinstance(failure, PlanWriteError):
            return failure
        if isinstance(failure, TimeoutError):
            what = (
                f"did not finish within {self._timeout:g} seconds. "
                "Try again, or raise PLANWRITE_SERVER_TIMEOUT."
            )
        else:
            what = trouble(failure, self._model, self._key)
        return ServerError(f"The model server at {self.address} {what}")


def _models_in(listing: str) -> list[dict[str, Any]]:
    """Together sends a bare array, and a gateway may send a web page."""
    try:
        body = json.loads(listing)
    except ValueError:
        return []
    models = body.get("data") if isinstance(body, dict) else body
    if not isinstance(models, list):
        return []
    return [each for each in models if isinstance(each, dict) and isinstance(each.get("id"), str)]


async def _read(
    stream: _Stream,
    chat: Chat,
    habits: ReplyHabits,
    is_over: Callable[[str], bool],
) -> None:
    text = ""
    async for chunk in stream:
        for choice in chunk.choices or []:
            # Gemini adds the filter's name, as in "content_filter: RECITATION".
            if (choice.finish_reason or "").startswith(_BROKEN_OFF):
                reason = f"the reply was stopped: {choice.finish_reason}"
                raise openai.APIError(reason, stream.response.request, body=None)
            text += text_in(choice)
            habits.note(text)
            if choice.finish_reason or habits.is_endless(text):
                chat.is_cut_off = choice.finish_reason in _CUT_OFF
                chat.reply = habits.final_answer(text, chat.is_cut_off, is_over)
                chat.is_finished = True
            else:
                chat.reply = habits.answer_so_far(text)
                chat.is_finished = habits.may_stop_at(text) and is_over(chat.reply)
            if chat.is_finished:
                return
    raise ValueError("the reply broke off")
