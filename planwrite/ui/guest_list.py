"""The Guests page's list, and its form."""

import math

import streamlit as st

from planwrite.server import guests
from planwrite.server.erasure import erase_guest, what_remains
from planwrite.store.database import Database
from planwrite.store.guests import Guest
from planwrite.study.links import Links
from planwrite.ui.widgets import notice, own_address

_PAGE_SIZE = 20


def guest_form(database: Database) -> None:
    if st.session_state.pop("admitted", False):  # A list that was refused stays, to be put right.
        st.session_state["names"] = ""
    with st.form("guests", border=False):
        names = st.text_area("Names, one a line", key="names", help="Only you see them.")
        if st.form_submit_button("Make links", type="primary"):
            earlier = len(guests.everyone(database))
            guests.admit(database, names.splitlines())
            st.session_state["first-newcomer"] = earlier
            st.session_state["admitted"] = True
            st.rerun()


def guest_list(database: Database) -> None:
    everyone, links = guests.everyone(database), Links(own_address())
    if told := st.session_state.pop("erased", ""):
        notice(told, ":green[:material/check:]")
    if not everyone:
        st.info("No guests yet. Each gets a link of their own, to their own drafts and the demo.")
    elif links.caveat:
        notice(links.caveat)
    pages = math.ceil(len(everyone) / _PAGE_SIZE)
    newcomer = st.session_state.get("first-newcomer", 0)
    page = min(newcomer // _PAGE_SIZE + 1, pages)
    if pages > 1:
        page = st.pagination(pages, default=page, key=f"guests-from-{newcomer}")
    for guest in everyone[(page - 1) * _PAGE_SIZE :][:_PAGE_SIZE]:
        _card(database, guest, links)


def _card(database: Database, guest: Guest, links: Links) -> None:
    with st.container(border=True, key=f"guest-{guest.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(guest.name + " (revoked)" * (not guest.token), width="stretch")
            if guest.token and st.button("Revoke", key=f"revoke-{guest.id}"):
                guests.revoke(database, guest.name)
                st.rerun()
            # The key changes with the link, which closes the popover.
            with st.popover("Renew link", key=f"renewing-{guest.id}-{hash(guest.token)}"):
                st.markdown("The new link opens this guest's drafts, and the old one ends.")
                if st.button("Make a new link", key=f"renew-{guest.id}"):
                    guests.renew(database, guest.name)
                    st.rerun()
            with st.popover("Erase", key=f"erasing-{guest.id}"):
                st.markdown("This deletes their drafts and comparisons, and cannot be undone.")
                if st.button("Erase for good", key=f"erase-{guest.id}"):
                    erase_guest(database, guest.name)
                    st.session_state["erased"] = what_remains()
                    st.rerun()
        if guest.token:
            st.code(links.guest(guest.token), language=None, wrap_lines=True)
