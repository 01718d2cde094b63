"""A study as a paper would run it, from its creation to its archive."""

import json
import re
from html import escape
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect
from support.lab import SYSTEMS, story
from support.select_box import pick

import planwrite

KNOWN = "title,story_a,story_b,answer,feedback\nThe Test,Ana passed.,Fish the.,A,<b>A</b> is sense."


def upload(area, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    area.locator("input[type=file]").set_input_files(file)


class Prolific:
    """Answers in the browser for Prolific's own address, so nothing leaves the machine."""

    def __init__(self, link):
        self._link, self.codes = link, {}

    def send(self, context, participant):
        def serve(route):
            if code := parse_qs(urlsplit(route.request.url).query).get("cc"):
                self.codes[participant] = code[0]
            link = re.sub("{{%.*?%}}", "s1", self._link.replace("{{%PROLIFIC_PID%}}", participant))
            body = "Submitted" if code else f'<a href="{escape(link)}">Open study</a>'
            route.fulfill(content_type="text/html", body=body)

        context.route("https://app.prolific.com/**", serve)
        tab = context.new_page()
        tab.goto("https://app.prolific.com/studies")
        tab.get_by_role("link", name="Open study").click()
        return tab

    def export(self, **statuses):
        return "Participant id,Status\n" + "\n".join(map(",".join, statuses.items()))


def create(page, editor):
    page.get_by_role("link", name="Studies").click()
    editor.box("Study name").fill("Paper")
    editor.button("Create").click()
    expect(page.get_by_role("heading", name="1. Stories")).to_be_visible()
    rows = [
        f"{name},Box {n},{story(hero, n)},{'sad' if n else 'glad'}"
        for name, hero in SYSTEMS.items()
        for n in range(2)
    ]
    uploader = page.get_by_test_id("stFileUploader")
    upload(uploader.first, "both.csv", "\n".join(["system,title,story,genre", *rows]))
    expect(page.get_by_text("both.csv", exact=True)).to_be_visible()
    editor.button("Add these stories").click()
    expect(page.get_by_text("quagga: 2 stories")).to_be_visible()
    page.get_by_text("Questions, consent and instructions").click()
    page.get_by_text("Graded 4").click()
    page.get_by_text("More: a primary test").click()
    pick(page, "Primary test", "zebrafish vs quagga on overall")
    pick(page, "A reason for each pair", "Required")
    numbers = {"Judgments a pair": 2, "Pairs a rater": 2, "Exclude at N failed checks": 1}
    for label, value in (numbers | {"Pay for each rater": 2}).items():
        page.get_by_role("spinbutton", name=label).fill(str(value))
        page.keyboard.press("Enter")
    editor.box("Background questions after the pairs").fill("reads=Do you read?|Often|Seldom")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("The exclusion rule counts failed checks")).to_be_visible()
    for kind in ("Practice", "Gold"):
        upload(uploader.filter(has_text=f"{kind} pairs"), "known.csv", KNOWN)
        expect(editor.button(f"Remove the {kind.lower()} pairs")).to_be_visible()
    expect(page.get_by_text("excluded at once who fails 1 attention check")).to_be_visible()
    editor.box("Completion code").fill("C0DE")
    page.keyboard.press("Enter")
    editor.button("Launch").click()


def take_part(tab, screens, *, careful):
    tab.get_by_role("button", name="I agree").click()
    for label in ["Practice 1 of 1", *(f"Pair {n} of" for n in range(1, screens + 1))]:
        expect(tab.get_by_text(label)).to_be_visible()
        for_a = ("Ana" in tab.locator("article").first.inner_text()) == careful
        tab.keyboard.type("aaa1" if for_a else "bbb4")
        if label == "Pair 1 of":
            tab.get_by_role("button", name="Submit").click()
            expect(tab.get_by_text("Give a reason")).to_be_visible()
        tab.keyboard.type("a bee, 1 or 2")
        if label == "Pair 1 of" and careful:
            tab.reload()
            expect(tab.get_by_role("textbox", name="Why?")).to_have_value("a bee, 1 or 2")
        tab.get_by_role("button", name="Submit").click()
        if label.startswith("Practice"):
            heading = "That is our answer too" if careful else "Our answer differs"
            expect(tab.get_by_role("heading", name=heading)).to_be_visible()
            expect(tab.get_by_text("<b>A</b> is sense.")).to_be_visible()
            tab.get_by_role("button", name="Go on").click()
    tab.get_by_role("radio", name="Often").check()
    tab.get_by_role("button", name="Go on").click()
    tab.get_by_role("link", name="Return to Prolific").click()
    expect(tab.get_by_text("Submitted")).to_be_visible()


def test_from_creation_through_prolific_to_the_archive(server, browser, page, editor, tmp_path):
    page.goto(server.link)
    create(page, editor)
    prolific = Prolific(page.locator("code", has_text="PROLIFIC_PID").inner_text())
    for participant, careful in {"hasty": False, "one": True, "two": True}.items():
        with browser.new_context(viewport={"width": 375, "height": 700}) as context:
            take_part(prolific.send(context, participant), 2 + careful, careful=careful)
    assert prolific.codes == dict.fromkeys(("hasty", "one", "two"), "C0DE")

    editor.button("Refresh").click()
    expect(page.get_by_text("Every planned judgment is in")).to_be_visible()
    page.get_by_role("tab", name="Raters").click()
    export = prolific.export(hasty="REJECTED", one="APPROVED", two="RETURNED")
    upload(page.get_by_test_id("stFileUploader"), "prolific.csv", export)
    editor.button("Apply the export").click()
    expect(page.get_by_text("r003 is excluded (Prolific: RETURNED)")).to_be_visible()
    editor.button("Close the study").click()
    expect(page.get_by_text("Closed: 2 of 4 judgments")).to_be_visible()
    page.get_by_role("tab", name="Results").click()
    pick(page, "Split by", "genre")
    expect(page.get_by_text("for the first-named system, by genre")).to_be_visible()
    page.get_by_role("tab", name="Model judge").click()
    page.get_by_role("spinbutton", name="Pairs to judge").fill("1")
    editor.button("Judge the pairs").click()
    expect(page.get_by_text("A model judge's choices").last).to_be_visible(timeout=120_000)
    page.get_by_role("tab", name="Export").click()
    for label, name in {"Archive (everything)": "a.zip", "SVG": "a.svg"}.items():
        address = page.get_by_role("link", name=label).evaluate("link => link.href")
        (tmp_path / name).write_bytes(page.request.get(address).body())

    assert "zebrafish wins" in (tmp_path / "a.svg").read_text()
    report = planwrite.report(tmp_path / "a.zip").to_dict()
    overall = report["comparisons"][-1]
    assert (overall["primary"], overall["wins"], len(report["model_judges"])) == (True, [0, 2], 1)
    assert [rater["exclusion"] for rater in report["study"]["raters"]] == [
        "declared rule: failed 1 check",
        "",
        "Prolific: RETURNED",
    ]
    with ZipFile(tmp_path / "a.zip") as archive:
        judgments = list(map(json.loads, archive.read("judgments.jsonl").splitlines()))
        assert archive.read("raters.jsonl").count(b'{"reads":"Often"}') == 3
    assert [judgment["reason"] for judgment in judgments] == ["a bee, 1 or 2"] * 11
    assert {judgment["answers"]["overall"] for judgment in judgments} == {"much-a", "slightly-b"}
