"""The scripted server replies as OpenAI, Anthropic, Gemini, Mistral, Ollama and others do."""

import json
import time
from contextlib import closing

import pytest
from support.model_servers import Raw, ScriptedServer, chunk

from planwrite import PlanWriteError
from planwrite.backends.registry import load_cowriter
from planwrite.models.server_client import ModelServer
from planwrite.models.server_requests import Chat
from planwrite.story import Beat, Place, ProseRequest, Sampling

KEY = "sk-very-secret"
ANSWER = "The tarantula woke up."
MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Sow a seed."}]
SPOT = Place("A Walk", "static", (Beat.of("tarantula", ("",)),), 0)


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.002)
    with closing(ScriptedServer()) as server:
        monkeypatch.setenv("PLANWRITE_SERVER_URL", server.url)
        monkeypatch.setenv("PLANWRITE_SERVER_KEY", KEY)
        server.answer = lambda _: ANSWER
        yield server


def ask(server=None, temperature=0.7, count=1, pulse=lambda: None):
    chats = [Chat(MESSAGES, temperature, seed) for seed in range(count)]
    (server or ModelServer("server:big")).ask(chats, lambda _: False, pulse)
    return [chat.reply for chat in chats]


def writer():
    return load_cowriter("server:big", lambda *_: None)


def write(count=1, cowriter=None):
    return [each.text for each in (cowriter or writer()).write(SPOT, count, Sampling(1), print)]


def last(service):
    return service.requests[-1][1]


def openai_error(status, message, code=None, **more):
    return Raw(status, {"error": {"message": message, "param": None, "code": code, **more}})


def vllm_error(status, message, kind):
    return openai_error(status, message, status, type=kind)


def mistral_error(status, message, kind, code):
    return Raw(status, {"object": "error", "message": message, "type": kind, "code": code})


def gemini_error(status, message, details=()):
    return Raw(status, [{"error": {"code": status, "message": message, "details": details}}])


def detail(field, message="Extra inputs are not permitted", given=1):
    return {"detail": [{"type": "invalid", "loc": ["body", field], "msg": message, "input": given}]}


@pytest.mark.parametrize(
    "refusal",
    [
        lambda body: Raw(422, detail("seed", given=body)),
        lambda body: Raw(422, {"object": "error", "message": detail("seed", given=body)}),
        lambda body: Raw(400, {"message": str(detail("seed", given=body)["detail"])}),
        lambda body: gemini_error(400, f'Unknown name "seed" in {json.dumps(body)}'),
        lambda body: openai_error(400, f"Invalid request: {json.dumps(body)}"),
    ],
)
def test_a_refusal_that_repeats_the_request_costs_only_the_refused_option(service, refusal):
    service.answer = lambda body: refusal(body) if "seed" in body else ANSWER
    assert ask() == [ANSWER]
    assert (last(service)["temperature"], last(service)["messages"]) == (0.7, MESSAGES)


def test_gemini_and_mistral_are_asked_once_for_what_they_refuse(service, caplog):
    def answer(body):
        if "seed" in body:
            return gemini_error(400, 'Invalid JSON payload received. Unknown name "seed".')
        too_hot = {"message": detail("temperature", "Input should be less than or equal to 1")}
        return Raw(422, too_hot) if body.get("temperature", 0) > 1 else ANSWER

    service.answer, server = answer, ModelServer("server:big")
    assert ask(server, 1.2, count=2) == [ANSWER] * 2
    service.requests.clear()
    ask(server, 1.2)
    ask(server, 0)
    assert [body["temperature"] for _, body in service.requests] == [1, 0]
    assert caplog.messages == ["The model server:big ignores the seed."]


def test_anthropic_lists_nothing_and_its_newer_models_take_no_temperature(service):
    service.listing = openai_error(401, "Invalid bearer token")
    refusal = openai_error(400, "`temperature` is deprecated for this model.")
    service.answer = lambda body: refusal if "temperature" in body else ANSWER
    assert ask(temperature=1.2) == [ANSWER]


def test_an_error_that_no_option_caused_teaches_nothing(service):
    server = ModelServer("server:big")
    service.answer = lambda body: Raw(422, detail("messages", "Too long", body))
    with pytest.raises(PlanWriteError, match=r"failed \(body.messages: Too long\)"):
        ask(server)
    service.answer = lambda _: ANSWER
    ask(server)
    assert last(service).keys() >= {"seed", "temperature"}


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (gemini_error(400, f"{KEY} is out of region"), r"failed \(… is out of region\)"),
        (gemini_error(400, "API key not valid. Please pass a valid API key."), "refused access"),
        (openai_error(401, f"Incorrect API key provided: {KEY}"), "refused access"),
        (openai_error(404, 'model "big" not found, try pulling it first'), "no model.*pulling"),
        (openai_error(404, "No deployment", "DeploymentNotFound"), "no model.*No deployment"),
        (openai_error(403, "No access to model `big`", "model_not_found"), "no model.*No access"),
        (openai_error(403, "Country not supported"), "refused access"),
        (openai_error(404, "model: big", type="not_found_error"), "has no model"),
        (gemini_error(404, "models/big is not found for API version v1beta"), "has no model"),
        (gemini_error(404, "This model models/big is no longer available"), "has no model"),
        (mistral_error(400, "Invalid model: big", "invalid_model", "1500"), "has no model"),
        (vllm_error(404, "The model `big` does not exist.", "NotFoundError"), "has no model"),
        (openai_error(400, "model not found", 400), "has no model"),
        (openai_error(404, "This is not a chat model", param="model"), "chat model.*Name another"),
        (openai_error(404, "Invalid URL (POST /chat/completions)"), "PLANWRITE_SERVER_URL"),
        (Raw(404, {"message": "no Route matched with those values"}), "PLANWRITE_SERVER_URL"),
        (Raw(404, "404 page not found"), "offers no chat.*PLANWRITE_SERVER_URL"),
        (openai_error(429, "See billing", "insufficient_quota"), "says that your quota is spent"),
        (gemini_error(429, "Quota", [{"quotaId": "RequestsPerDay"}]), "says that your quota"),
        (openai_error(429, "See billing", "project_spend_limit_exceeded"), "says that your quota"),
        (openai_error(429, "You have reached your API usage limits"), "says that your quota"),
        (openai_error(400, "Your credit balance is too low"), "says that your quota"),
        (gemini_error(429, "Quota exceeded, limit: 0, model: big"), "says that your quota"),
        (
            gemini_error(429, "Project has exceeded its monthly spending cap"),
            "says that your quota",
        ),
        (gemini_error(402, "Your prepayment credits are depleted."), "says that your quota"),
        (openai_error(529, "Overloaded", type="overloaded_error"), "is busy"),
        ([chunk("The tarantula"), chunk(None, "content_filter")], "stopped: content_filter"),
        ([chunk("The tarantula"), chunk(None, "content_filter: RECITATION")], "stopped: content"),
    ],
)
def test_a_failure_is_told_by_its_cause(service, failure, message):
    service.listing = openai_error(401, "Invalid bearer token")
    service.answer = lambda _: failure
    with pytest.raises(PlanWriteError, match=message) as raised:
        ask()
    assert KEY not in str(raised.value)
    assert len(service.requests) <= 3


@pytest.mark.parametrize(
    "listing",
    [Raw(400, {}), Raw(405, ""), Raw(502, "<h1>Bad Gateway</h1>"), Raw(200, "<html></html>")],
)
def test_a_named_model_needs_no_list(service, listing):
    service.listing = listing
    assert ask() == [ANSWER]


def test_a_bare_array_is_a_list_of_models(service):
    service.listing = Raw(200, [{"id": "meta/big", "object": "model", "type": "chat"}])
    assert ask(ModelServer("server:")) == [ANSWER]
    assert last(service)["model"] == "meta/big"


def test_a_server_that_was_starting_is_asked_for_its_list_again(service):
    service.listing, server = openai_error(503, "Loading model"), ModelServer("server:big")
    ask(server)
    service.listing, service.owner = None, "llamacpp"
    ask(server)
    assert server.takes_grammars


@pytest.mark.parametrize(("name", "owner"), [("qwen3:8b", "library"), ("hf.co/ana/big:Q4", "ana")])
def test_ollama_is_told_not_to_think_unless_it_refuses(service, name, owner):
    service.listing = Raw(200, {"object": "list", "data": [{"id": name, "owned_by": owner}]})
    refusal = openai_error(400, "invalid reasoning value: 'none'")
    service.answer = lambda body: refusal if "reasoning_effort" in body else ANSWER
    assert ask() == [ANSWER]
    assert [body.get("reasoning_effort") for _, body in service.requests] == ["none", None]


def stall(service):
    yield chunk("The tarantula ran off.")
    service.closing.wait()


def test_a_timeout_keeps_the_finished_replies_and_no_others(service, monkeypatch):
    server = ModelServer("server:big")
    ask(server)
    monkeypatch.setattr(server, "_timeout", 0.5)
    service.answer = lambda body: stall(service) if body["seed"] else ANSWER
    assert ask(server, count=2) == [ANSWER, ""]


def test_one_failed_request_leaves_the_others(service, caplog):
    troubles = [ANSWER, (500, "out of memory"), [chunk("The tarantula ran off.")]]
    service.answer = lambda body: troubles[body["seed"]]
    assert ask(count=3) == [ANSWER, "", ""]
    assert "2 of 3 replies are left out" in caplog.text


def test_suggestions_outlast_a_failure_of_the_next_round_and_of_the_marks(service):
    drafts = [ANSWER, "A tarantula sat there."]
    replies = iter(drafts)
    service.answer = lambda _: next(replies, (400, "out of memory"))
    assert sorted(write(3)) == sorted(drafts)


def test_a_judge_is_asked_again_only_what_it_did_not_finish(service):
    replies = iter(["A", (400, "busy"), (400, "busy"), "A"])
    service.answer = lambda _: next(replies, (400, "busy"))
    leanings = writer().leanings("Luck", ("One.", "Two."), ["Wit?", "Plot?", "Style?"], print)
    assert (leanings.count(1), leanings.count(None), len(service.requests)) == (2, 1, 6)


def test_a_revision_that_is_cut_off_is_not_offered(service):
    cut = "Ana hurried home. She fed the cat."
    whole = f"{cut} It purred."
    replies = iter([[chunk(cut, "length")], whole])
    service.answer = lambda _: next(replies)
    request = ProseRequest("revise", "Luck", passage="Ana ran home. She fed the cat. It purred.")
    assert writer().compose(request, 1, Sampling(1), print) == [whole]


def test_azure_sends_chunks_with_no_delta(service):
    verdict = {"index": 0, "finish_reason": None, "content_filter_offsets": {"check_offset": 9}}
    chunks = [{"choices": []}, chunk(ANSWER), {"choices": [verdict]}, chunk(None, "stop")]
    service.answer = lambda _: chunks
    assert ask() == [ANSWER]


def test_magistrals_thinking_is_not_the_story(service):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "A spider, then."}]}
    parts = [thinking, {"type": "text", "text": "The tarantula"}]
    service.answer = lambda _: [chunk([thinking]), chunk(parts), chunk(" woke up.", "stop")]
    assert ask() == [ANSWER]


@pytest.mark.parametrize(
    "refusal",
    [
        openai_error(400, "'messages[0].role' does not support 'system' with this model."),
        gemini_error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        openai_error(500, "System role not supported"),
    ],
)
def test_a_model_with_no_system_role_is_told_the_rules_by_the_user(service, refusal):
    service.answer = lambda body: refusal if len(body["messages"]) > 1 else ANSWER
    ask(server := ModelServer("server:big"))
    service.requests.clear()
    assert ask(server) == [ANSWER]
    [(_, body)] = service.requests
    assert body["messages"] == [{"role": "user", "content": "Be brief.\n\nSow a seed."}]


PER_MINUTE = gemini_error(429, "You exceeded your current quota", [{"quotaId": "PerMinute"}])


def test_a_rate_limit_that_names_no_wait_is_waited_out(service, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Gateway: private")
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    service.answer = lambda _: PER_MINUTE if len(service.requests) < 8 else ANSWER
    assert ask() == [ANSWER]
    assert "private" not in str(service.requests)


def test_a_rate_limit_is_waited_for_until_the_timeout_or_stop(service, monkeypatch):
    def answer(_):
        if len(service.requests) == 4:
            monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 8)
        return PER_MINUTE

    def stop_in_the_long_wait():
        if len(service.requests) == 4:
            raise KeyboardInterrupt

    service.answer, began = answer, time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        ask(pulse=stop_in_the_long_wait)
    monkeypatch.setenv("PLANWRITE_SERVER_TIMEOUT", "5")
    with pytest.raises(PlanWriteError, match="is busy"):
        ask()
    assert time.monotonic() - began < 4


@pytest.mark.parametrize(
    ("owner", "refusal"),
    [
        ("llamacpp", openai_error(400, "Unexpected token at 7")),
        ("llamacpp", [{"error": {"message": "Bad grammar"}}]),
        ("vllm", [vllm_error(400, "Invalid grammar specification.", "BadRequestError").body]),
        ("vllm", vllm_error(500, "", "InternalServerError")),
        (
            "vllm",
            [chunk("A"), vllm_error(500, "Internal server error", "InternalServerError").body],
        ),
    ],
)
def test_a_refused_grammar_leaves_the_sentence_and_is_not_sent_again(service, owner, refusal):
    def has_grammar(body):
        return "grammar" in body.get("structured_outputs", body)

    service.owner, same = owner, writer()
    service.answer = lambda body: refusal if has_grammar(body) else "A spider sat there."
    assert write(cowriter=same) == ["A spider sat there."]
    service.requests.clear()
    write(cowriter=same)
    assert not any(has_grammar(body) for _, body in service.requests)
