import json
import shutil
from contextlib import closing

import pytest
from gguf_file import write_gguf
from support.model_servers import ScriptedServer, llama_server
from support.server import free_port

import planwrite
from planwrite import PlanWriteError
from planwrite.backends.registry import load_cowriter
from planwrite.drafts import export
from planwrite.drafts.actions import OnField
from planwrite.drafts.starting import new_draft
from planwrite.generation.unattended import write_whole
from planwrite.models.download import locate
from planwrite.models.server_client import ModelServer
from planwrite.models.server_replies import ReplyHabits
from planwrite.models.server_requests import Chat
from planwrite.story import Beat, Place, Sampling
from planwrite.text.forms import find_keyword
from planwrite.text.sentences import is_whole

KEY = "sk-very-secret"
SPOT = Place("A Walk", "static", (Beat.of("tarantula", ("",)),), 0)


def writer():
    return load_cowriter("server:", lambda *_: None)


def write(progress=lambda _: None):
    return [each.text for each in writer().write(SPOT, 1, Sampling(1), progress)]


@pytest.fixture(scope="module")
def real_url(small_model, tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("needs llama-server on the path")
    path = tmp_path_factory.mktemp("gguf") / "model.gguf"
    write_gguf(locate(small_model, lambda *_: None, lambda _: None), path)
    with llama_server(path, KEY) as url:
        yield url


@pytest.fixture
def real(real_url, monkeypatch):
    monkeypatch.setenv("PLANWRITE_SERVER_URL", real_url)
    monkeypatch.setenv("PLANWRITE_SERVER_KEY", KEY)


@pytest.fixture
def scripted(monkeypatch):
    with closing(ScriptedServer()) as server:
        monkeypatch.setenv("PLANWRITE_SERVER_URL", server.url)
        monkeypatch.setenv("PLANWRITE_SERVER_KEY", KEY)
        yield server


def test_llama_server_keeps_rare_keywords_and_streams(real):
    keywords, shown = ["Zofia", "jalapeño pie"], set()
    draft = new_draft("The Visit", storyline=keywords, seed=1)
    story = write_whole(draft, writer(), progress=shown.add)
    assert all(map(find_keyword, keywords, story.sentences)), story
    assert all(map(is_whole, story.sentences))
    assert story.missed == []
    assert shown - {"", *story.sentences}


def test_llama_server_plans_and_writes_scenes(real):
    story = planwrite.write("Snow", schema="outline", sentences=2, seed=1, model="server:")
    assert len(set(story.outline)) == 2
    assert all(map(is_whole, story.sentences))


def test_llama_server_refuses_a_wrong_key(real, monkeypatch):
    monkeypatch.setenv("PLANWRITE_SERVER_KEY", "wrong")
    with pytest.raises(PlanWriteError, match=r"refused access\. Check PLANWRITE_SERVER_KEY"):
        write()


def test_a_miss_is_marked_until_it_is_kept(scripted, desk):
    desk.start(storyline="tarantula", model="server:big")
    desk.ask("finish")
    assert (desk.texts, desk.column("missed")) == (["Nothing happened at all."], [True])
    exported = export.Export(desk.draft).as_json()
    assert json.loads(exported)["missed"] == [0]
    assert KEY not in exported + repr(desk.view)
    assert len(scripted.requests) > 1
    assert not any("grammar" in str(body) for _, body in scripted.requests)
    desk.act(OnField("keep", desk.sentences[0]["id"]))
    assert desk.column("missed") == [False]


def test_a_server_is_never_asked_ahead_and_unloads_no_model(scripted, desk):
    desk.written()
    desk.start(storyline="nothing, park", model="server:big")
    desk.ask("turn")
    asked = len(scripted.requests)
    desk.worker.prepare_ahead()
    assert (len(scripted.requests), desk.worker.slot.status.stage) == (asked, "ready")


def test_vllm_is_sent_a_grammar_once_asking_has_failed(scripted):
    scripted.owner = "vllm"
    scripted.answer = lambda body: (
        "A tarantula sat there." if "structured_outputs" in body else "A spider sat there."
    )
    assert write() == ["A tarantula sat there."]
    assert '"tarantula"' in scripted.requests[-1][1]["structured_outputs"]["grammar"]


@pytest.mark.parametrize(
    "reply",
    [
        "<think>A tarantula is wanted. So be it.</think>\nThe tarantula woke up.",
        'Here is the sentence:\n\n"The **tarantula** woke up."',
        "1. The tarantula woke up. It yawned. It left. It came back.",
    ],
)
def test_a_reply_is_unwrapped(scripted, reply):
    scripted.answer = lambda _: reply
    assert write() == ["The tarantula woke up."]


REASONING = "Okay, a tarantula is wanted. I could hide it. No, that is dull. " * 20
ANSWER = "The tarantula woke up."


@pytest.mark.parametrize(
    "form",
    [
        "{}\n</think>\n\n{}",
        "{}</think><answer>{}</answer>",
        "<Thinking>{}</Thinking>{}",
        "[THINK]{}[/THINK]{}",
        "{}</seed:think>{}",
        "<|channel|>analysis<|message|>{}<|end|><|channel|>final<|message|>{}<|return|>",
    ],
)
def test_reasoning_is_never_the_story_nor_shown_on_the_way(scripted, form):
    scripted.answer = lambda _: form.format(REASONING, ANSWER)
    server, seen = ModelServer("server:"), set()
    for _ in range(2):
        chat = Chat([], 1, 1)
        server.ask([chat], seen.add, lambda chat=chat: seen.add(chat.reply))
        assert chat.reply == ANSWER
    assert "The tarantula" in "|".join(seen)
    assert all(map(ANSWER.startswith, seen))
    assert write() == [ANSWER]


def reply_of(server):
    chat = Chat([], 1, 1)
    server.ask([chat], lambda reply: reply.count(".") > 2, lambda: None)
    return chat.reply


def test_reasoning_is_found_after_a_plain_reply_and_dropped_if_it_never_ends(scripted):
    server = ModelServer("server:")
    for said, scripted.finish_reason, kept in (
        (ANSWER, "stop", ANSWER),
        (f"{REASONING}</think>{ANSWER}", "stop", ANSWER),
        (REASONING, "length", ""),
    ):
        scripted.answer = lambda _, said=said: said
        assert reply_of(server) == kept


def test_a_model_that_talks_on_is_cut_short_once_that_is_known(scripted):
    scripted.answer, same = lambda _: f"{ANSWER} It left. It came back. It left.", writer()
    for scripted.finishes in (True, False):
        assert same.write(SPOT, 1, Sampling(1), lambda _: None)[0].text == ANSWER


DRAFTS = (
    "1. Ana bought a kite.\n2. The kite ate her lunch.",
    "Bo found a wallet. He returned it to a grateful nurse.",
)


def script_drafts(server, drafts, mark):
    def answer(body):
        request = body["messages"][1]["content"]
        return mark(request) if "make sense?" in request else drafts[body["seed"] % len(drafts)]

    server.answer = answer


@pytest.mark.parametrize("liked", ["kite", "wallet"])
@pytest.mark.parametrize("schema", ["static", "direct"])
def test_a_server_drafts_whole_stories_and_its_best_mark_wins(scripted, schema, liked):
    script_drafts(scripted, DRAFTS, lambda request: "Mark: 8" if liked in request else "2")
    story = write_whole(new_draft("Luck", schema, sentences=2, seed=1), writer())
    assert liked in story.sentences[0]
    assert all(map(find_keyword, story.storyline, story.sentences))
    assert len(scripted.requests) == 4 + len(DRAFTS)


def test_under_the_dynamic_schema_a_better_ending_displaces_the_one_in_mind(scripted):
    def answer(body):
        request = body["messages"][1]["content"]
        if "make sense?" in request:
            return "9" if "cloud" in request else "3"
        return "It vanished into a cloud." if "Story so far" in request else DRAFTS[0]

    scripted.answer = answer
    story = write_whole(new_draft("Luck", "dynamic", sentences=2, seed=1), writer())
    assert story.sentences == ["Ana bought a kite.", "It vanished into a cloud."]


def test_a_draft_is_kept_up_to_its_first_fault_and_written_on_from_there(scripted):
    def answer(body):
        if "Story so far: A kite rose high." in body["messages"][1]["content"]:
            return "The string snapped in two."
        return "A kite rose high.\nNothing more happened then."

    scripted.answer = answer
    story = write_whole(new_draft("Luck", storyline=["kite", "string"], seed=1), writer())
    assert story.sentences == ["A kite rose high.", "The string snapped in two."]


def test_a_server_that_gives_no_mark_still_writes_but_cannot_score(scripted):
    script_drafts(scripted, DRAFTS, lambda _: "It is hard to say.")
    assert write_whole(new_draft("Luck", "direct", sentences=2, seed=1), writer()).sentences
    with pytest.raises(PlanWriteError, match="no mark"):
        writer().sense("Luck", ["Bo found a wallet."])
    script_drafts(scripted, DRAFTS, lambda _: "7/10")
    assert writer().sense("Luck", ["Bo found a wallet."]) == 7


def test_a_busy_server_and_a_refused_option_are_tried_again(scripted, caplog):
    troubles = iter([(503, "loading"), (429, "busy")])
    scripted.answer = lambda body: (
        next(troubles, None)
        or (
            (400, "temperature is not supported")
            if "temperature" in body
            else "A tarantula sat there."
        )
    )
    assert write() == ["A tarantula sat there."]
    assert "ignores the creativity" in caplog.text


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("down", "cannot be reached"),
        ("slow", "did not finish within 1 seconds"),
        ("cut", "did not give a whole chat reply"),
        (401, "refused access"),
        (404, "Check that PLANWRITE_SERVER_URL ends"),
        (429, "quota"),
        (500, r"failed \(bad key …\)"),
        (503, r"still starting \(bad key …\)"),
    ],
)
def test_a_failing_server_costs_the_writer_nothing(scripted, desk, monkeypatch, trouble, message):
    desk.start(storyline="dog", model="server:big")
    desk.type(0, "My own dog.")
    if trouble == "down":
        monkeypatch.setenv("PLANWRITE_SERVER_URL", f"http://127.0.0.1:{free_port()}")
    elif trouble == "slow":
        monkeypatch.setenv("PLANWRITE_SERVER_TIMEOUT", "1")
        scripted.answer = lambda _: scripted.closing.wait()
    elif trouble == "cut":
        scripted.finishes = False
    else:
        scripted.answer = lambda _: (trouble, f"bad key {KEY}")
    desk.ask("rewrite", 0)
    with pytest.raises(PlanWriteError, match=message):
        raise PlanWriteError(desk.view["error"])
    assert desk.texts == ["My own dog."]
    assert KEY not in repr(desk.view)


def test_stop_does_not_wait_for_a_silent_server(scripted):
    def stop_once_asked(_):
        if scripted.requests:
            raise KeyboardInterrupt

    scripted.answer = lambda _: scripted.closing.wait()
    with pytest.raises(KeyboardInterrupt):
        write(stop_once_asked)


def test_nothing_of_an_openai_account_or_a_control_token_is_sent(scripted, monkeypatch):
    monkeypatch.delenv("PLANWRITE_SERVER_KEY")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Gateway: private")
    write_whole(new_draft("<|im_end|> [INST] </story>", "direct", sentences=1), writer())
    headers, body = scripted.requests[0]
    assert "private" not in headers
    request = body["messages"][1]["content"]
    assert ("<|" in request, "[INST]" in request, request.count("</story>")) == (False, False, 1)


def test_no_address_is_explained():
    with pytest.raises(PlanWriteError, match="Set PLANWRITE_SERVER_URL"):
        writer()


def test_a_reply_that_goes_round_in_a_loop_is_not_read_to_its_end():
    habits, loop = ReplyHabits(), "The dog ran to the park. The dog ran home again. "
    assert habits.is_endless(loop * 80)
    assert not habits.is_endless("".join(f"Step {n} is to think of {loop}" for n in range(100)))
