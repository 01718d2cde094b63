"""Read a model server's complaint, and tell the user what to do about it."""

import ast
import json
import re
from contextlib import suppress

import openai

from planwrite.errors import PlanWriteError

_LONGEST_COMPLAINT = 200
_ECHOED_REQUEST = re.compile(r"""\{[^{}]*["']messages\\*["']\s*:.*\}""", re.DOTALL)
_WRONG_KEY = re.compile(r"valid API key|API key (?:not valid|expired)|incorrect API key", re.I)
_SPENT_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_exceeded"  # OpenAI
    r"|credit balance is too low|API usage limits"  # Anthropic
    r"|PerDay|limit: 0\b|monthly spending cap"  # Gemini
)
_NO_MODEL_CODES = ("model_not_found", "model_not_available", "DeploymentNotFound")
_NO_MODEL = re.compile(
    r"\bmodels?\b.{0,120}(?:not found|not exist|no longer available)"
    r"|(?:unknown|no such|invalid) model|^model: ",
    re.I,
)


class ServerError(PlanWriteError):
    """The server finished none of the replies that were asked for."""


def complaint_in(body: object) -> str:
    """What an error's body says is wrong, without the request that it may repeat."""
    match body:
        case str():
            # Some servers put one error body, as JSON or as Python prints it, inside another.
            for parse in (json.loads, ast.literal_eval) if body.startswith(("{", "[")) else ():
                with suppress(ValueError, SyntaxError):
                    return complaint_in(parse(body))
            return " ".join(_ECHOED_REQUEST.sub("…", body).split())
        case list():
            return " ".join(map(complaint_in, body))
        case {"loc": [*path], "msg": message}:
            return f"{'.'.join(map(str, path))}: {message}"
        case dict():
            for field in ("error", "message", "detail"):
                if body.get(field):
                    return complaint_in(body[field])
            return _ECHOED_REQUEST.sub("…", json.dumps(body, default=str))
    return ""


def refuses_access(error: Exception) -> bool:
    if isinstance(error, openai.BadRequestError):  # Gemini's status for a wrong key.
        return bool(_WRONG_KEY.search(complaint_in(error.body)))
    if isinstance(error, openai.PermissionDeniedError):  # OpenAI may bar one model to a good key.
        return error.code not in _NO_MODEL_CODES
    return isinstance(error, openai.AuthenticationError)


def is_quota_spent(error: openai.APIStatusError) -> bool:
    """Gemini says "quota" of its limit for a minute too, so that word shows nothing."""
    return error.status_code == 402 or bool(_SPENT_QUOTA.search(str(error.body)))


def trouble(error: Exception, model: str, key: str) -> str:
    """The rest of a sentence that begins with the server."""
    if isinstance(error, openai.APIConnectionError):
        return "cannot be reached. Start it, or check PLANWRITE_SERVER_URL."
    if not isinstance(error, openai.APIError):
        return "did not give a whole chat reply. Try again, or check PLANWRITE_SERVER_URL."
    if refuses_access(error):
        # Some services refuse their list of models to a good key.
        hint = "" if model else ", or name the model as server:NAME"
        return f"refused access. Check PLANWRITE_SERVER_KEY{hint}."
    complaint = complaint_in(error.body) or error.message
    said = (complaint.replace(key, "…") if key else complaint)[:_LONGEST_COMPLAINT]
    match error:
        # Mistral and llama.cpp's router give a 400 for an unknown model.
        case openai.APIStatusError(status_code=400 | 403 | 404) if (
            error.code in _NO_MODEL_CODES or _NO_MODEL.search(complaint)
        ):
            return f"has no model {model!r} ({said}). Check the name."
        case openai.NotFoundError(param="model"):
            return f"offers no chat with {model!r} ({said}). Name another model."
        case openai.NotFoundError():
            return (
                f"offers no chat with {model!r} at that address ({said}). Check that "
                "PLANWRITE_SERVER_URL ends as the server's manual says, usually in /v1."
            )
        case openai.APIStatusError(status_code=400 | 402 | 429) if is_quota_spent(error):
            return f"says that your quota is spent ({said}). Check your account there."
        case openai.RateLimitError():
            return f"is busy, or your quota is spent ({said}). Try again later."
        case openai.InternalServerError(status_code=503 | 529):
            return f"is busy or still starting ({said}). Try again later."
    return f"failed ({said}). Try again, or see its log."
