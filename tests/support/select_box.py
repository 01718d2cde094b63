"""Choose from one of Streamlit's select boxes."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as Timeout

_TRIES, _MILLISECONDS_A_TRY = 15, 3_000


def pick(page, label, option, exact=False):
    """The list closes if the page scrolls or shifts, as it may just after it has opened."""
    box, entry = (
        page.get_by_role("combobox", name=label),
        page.get_by_role("option", name=option, exact=exact),
    )
    for _ in range(_TRIES):
        if box.get_attribute("aria-expanded") != "true":
            box.click()
        with suppress(Timeout):
            return entry.click(timeout=_MILLISECONDS_A_TRY)
        page.keyboard.press("Escape")
    raise AssertionError(f"{label} does not offer {option}")
