import os
import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect
from support.accessibility import check_accessible
from support.editor import Editor
from support.lab import Lab
from support.postgres import missing_tool
from support.server import ROOT, Server, free_port

from planwrite.demo import comparisons
from planwrite.demo.comparisons import System
from planwrite.drafts import export, library
from planwrite.drafts.starting import new_draft
from planwrite.server import guests
from planwrite.store.database import Database
from planwrite.study.exports import EXPORTS

HEADINGS = {
    "write": "What shall we write?",
    "library": "Library",
    "compare": "One title, several ways",
    "gallery": "Gallery",
    "studies": "Studies",
    "metrics": "Metrics",
    "guests": "Guests",
}
GUEST_PAGES = {"write", "library", "compare", "gallery"}
NGINX = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")


class Group:
    """A server with an owner, two guests and a study, and no model that could load."""

    def __init__(self, server):
        self.server = server
        with closing(Database(server.home / "planwrite.db")) as database:
            self.ana, self.bo = guests.admit(database, ["Ana", "Bo"])
            self.draft = library.add(database, new_draft("A Secret Title"), self.ana.id)
            systems = {"One": System("static"), "Two": System("direct")}
            self.comparison = comparisons.start(database, "A Secret Title", systems, self.ana.id)
            self.lab = Lab(database)

    def link(self, role):
        url = self.server.url
        return {
            "owner": self.server.link,
            "author": f"{url}/?guest={self.ana.token}",
            "other guest": f"{url}/?guest={self.bo.token}",
            "rater": f"{url}/rate?s={self.lab.link}",
        }[role]


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("group"), "./no-model") as server:
        yield Group(server)


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def test_every_page_has_a_rule():
    assert {path.stem for path in (ROOT / "pages").glob("*.py")} == {*HEADINGS, "rate"}


@pytest.mark.parametrize(
    ("role", "pages"), [("owner", HEADINGS), ("other guest", GUEST_PAGES), ("rater", ())]
)
def test_each_role_reaches_only_its_pages(group, page, role, pages):
    page.request.get(group.link(role))
    for name, title in HEADINGS.items():
        page.goto(f"{group.server.url}/{name}".removesuffix("write"))
        expect(heading(page, title if name in pages else "PlanWrite is locked")).to_be_visible()
        assert "Secret" not in page.locator("body").inner_text()
        if role == "owner":
            check_accessible(page)


@pytest.mark.parametrize(
    ("role", "status"), [("owner", 200), ("author", 200), ("other guest", 404), ("rater", 403)]
)
def test_each_role_reaches_only_its_requests_and_downloads(group, context, role, status):
    context.request.get(group.link(role))
    api, get, post = f"{group.server.url}/api", context.request.get, context.request.post
    draft, comparison = f"{api}/drafts/{group.draft}", f"{api}/comparisons/{group.comparison}"
    answers = [
        *(get(url) for url in (draft, f"{draft}/history/0", f"{draft}/offers/title", comparison)),
        *(get(f"{draft}/export/{kind}") for kind in export.FORMATS),
        post(f"{draft}/actions/{role[:3]}", data={"kind": "stop"}),
        post(f"{comparison}/actions", data={"kind": "vote"}),
    ]
    assert {answer.status for answer in answers} == {status}
    assert (get(f"{comparison}/export").status in (403, 404)) == (status != 200)
    downloads = {get(f"{api}/studies/{group.lab.id}/export/{kind}").status for kind in EXPORTS}
    assert downloads == {200 if role == "owner" else 403}
    assert (get(f"{group.server.url}/media/any.md").status == 403) == (role != "owner")


def test_a_guest_names_no_model_and_is_shut_out_at_once(group, browser, page, editor):
    page.goto(group.server.link)
    page.get_by_role("link", name="Guests").click()
    editor.box("Names, one a line").fill("**Cy**")
    editor.button("Make links").click()
    card = page.locator("[class*=st-key-guest-]").filter(has_text="**Cy**")
    with browser.new_context() as theirs:
        guest = Editor(theirs.new_page())
        guest.paste(card.locator("code").inner_text(), "Cy's", "The cat sat. It slept.")
        assert "guest=" not in guest.page.url
        guest.button("Settings").click()
        expect(guest.page.get_by_label("Seed", exact=True)).to_be_visible()
        expect(guest.page.get_by_label("Model", exact=True)).to_have_count(0)
        own = guest.page.url.replace("?draft=", "api/drafts/")
        chosen = theirs.request.post(f"{own}/actions/1", data={"kind": "configure", "model": "x"})
        assert "Only the owner" in chosen.json()["message"]
        guest.page.goto(f"{group.server.url}/?draft={group.draft}")
        expect(guest.page.get_by_text("There is no such draft")).to_be_visible()
        card.get_by_role("button", name="Revoke").click()
        expect(card).to_contain_text("(revoked)")
        assert theirs.request.get(own).status == 403


def test_a_refused_list_of_guests_stays_and_a_link_is_renewed(group, page, editor):
    page.goto(group.server.link)
    page.get_by_role("link", name="Guests").click()
    names = editor.box("Names, one a line")
    for typed, told in ((f"Di\n{'x' * 81}", "has 81 characters"), ("Di\nana", "name is taken")):
        names.fill(typed)
        editor.button("Make links").click()
        expect(page.get_by_text(told)).to_be_visible()
        expect(names).to_have_value(typed)
    names.fill("Di")
    editor.button("Make links").click()
    expect(names).to_have_value("")
    card = page.locator("[class*=st-key-guest-]").filter(has_text="Di")
    old = card.locator("code").inner_text()
    card.get_by_role("button", name="Renew link").click()
    editor.button("Make a new link").click()
    expect(card.locator("code")).not_to_have_text(old)


def test_a_long_list_of_guests_turns_to_the_newcomers(group, page, editor):
    page.goto(group.server.link)
    page.get_by_role("link", name="Guests").click()
    cards = page.locator("[class*=st-key-guest-]")
    for names, shown in ((range(25), "Pupil 0"), (["last"], "Pupil last")):
        editor.box("Names, one a line").fill("\n".join(f"Pupil {name}" for name in names))
        editor.button("Make links").click()
        expect(cards.filter(has_text=shown)).to_be_visible()
    expect(cards.filter(has_text="Pupil 0")).to_be_hidden()


def test_a_guest_is_kept_in_by_a_bad_link_and_is_not_asked_for_the_key(group, page):
    for address, told in (("library", "Open the guest link"), ("?guest=cut.", "does not work")):
        page.goto(f"{group.server.url}/{address}")
        expect(page.get_by_text(told)).to_be_visible()
        expect(page.get_by_label("Owner key")).to_be_hidden()
    page.request.get(group.link("author"))
    page.request.get(f"{group.server.url}/?guest={'0' * 32}")
    assert page.request.get(f"{group.server.url}/api/drafts/{group.draft}").status == 200


def test_the_library_keeps_its_search_marks_copies_and_empties_its_trash(group, page, editor):
    with closing(Database(group.server.home / "planwrite.db")) as database:
        [guest] = guests.admit(database, ["Eve"])
        for title in ("The Café", "A Walk"):
            library.add(database, new_draft(title), guest.id)
    page.goto(f"{group.server.url}/library?guest={guest.token}")
    cards = page.locator("[class*=st-key-title-]")
    editor.box("Search").fill("cafe")
    editor.box("Search").press("Enter")
    expect(cards).to_have_text(["The Café"])
    editor.button("Open").click()
    expect(editor.story).to_be_visible()
    page.go_back()
    expect(editor.box("Search")).to_have_value("cafe")
    expect(cards).to_have_text(["The Café"])
    editor.button("Duplicate").click()
    expect(cards).to_have_text(["The Café (copy)", "The Café"])
    editor.button("Delete").first.click()
    expect(cards).to_have_text(["The Café"])
    page.get_by_text("Trash", exact=True).click()
    editor.button("Empty the trash").click()
    expect(cards).to_have_text(["The Café (copy)"])
    editor.button("Delete for good").click()
    expect(cards).to_have_count(0)


def test_the_gallery_needs_no_model(group, page, editor):
    page.goto(group.link("other guest"))
    page.get_by_role("link", name="Gallery").click()
    expect(page.get_by_text("Saved, not live.")).to_have_count(3)
    first = page.locator(".prose").first.inner_text()
    editor.button("Open as a draft").first.click()
    editor.shows(first.strip())


@contextmanager
def nginx(folder, port, server):
    """With the manual's own settings."""
    location = (ROOT / "docs/nginx.conf").read_text().replace("8501", str(server.port))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{"
        + "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        + f"access_log off; server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            yield
        finally:
            process.terminate()


def test_all_works_behind_nginx_under_a_sub_path(tmp_path, tiny_model, page, editor):
    if not NGINX:
        missing_tool("nginx is not installed")
    public = f"http://127.0.0.1:{(port := free_port())}/planwrite"
    server = Server(tmp_path, tiny_model, PLANWRITE_PUBLIC_URL=public)
    with nginx(tmp_path, port, server), server:
        editor.paste(f"{public}/?key={server.key}", "Proxied", "The cat sat. It slept.")
        editor.replace("slept", "woke")
        editor.saved()
        page.reload()
        editor.shows("The cat sat. It woke.")
        with page.expect_download() as download:
            editor.choose(editor.button("Export"), "Web page")
        assert "woke" in download.value.path().read_text()
        assert {c["path"] for c in page.context.cookies() if "planwrite" in c["name"]} == {
            "/planwrite/"
        }

        page.goto(f"{public}/metrics")
        stories = {"name": "s.csv", "mimeType": "text/csv", "buffer": b"title,story\nA,It is so."}
        page.locator("input[type=file]").first.set_input_files(stories)
        with page.expect_download():
            editor.button("Table (Markdown)").click()

        with closing(Database(server.home / "planwrite.db")) as database:
            page.goto(f"{public}/rate?s={Lab(database).link}")
        page.get_by_role("button", name="I agree").click()
        expect(page.get_by_text("found a box").first).to_be_visible()
        check_accessible(page)
