"""axe-core's serious findings."""

from axe_playwright_python.sync_playwright import Axe


def check_accessible(page):
    """In both themes, which follow the browser's."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(250)
        found = Axe().run(page).response
        assert found["passes"]
        assert [
            (scheme, fault["id"], node["html"][:120])
            for fault in found["violations"]
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ] == []
