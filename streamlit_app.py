"""Navigation. Run with `streamlit run streamlit_app.py`, or with `planwrite app`."""

import streamlit as st

from planwrite.ui.access import is_owner
from planwrite.ui.server import server_options


def main() -> None:
    st.set_page_config(page_title="PlanWrite", page_icon="✍️", layout="wide")
    pages = [
        st.Page("pages/write.py", title="Write", default=True),
        st.Page("pages/library.py", title="Library"),
        st.Page("pages/studies.py", title="Studies"),
        st.Page("pages/metrics.py", title="Metrics"),
        st.Page("pages/rate.py", title="Rate stories", visibility="hidden"),
    ]
    page = st.navigation(pages, position="top" if is_owner() else "hidden")
    st.html("<style>.stMainBlockContainer { max-width: 72rem; padding-top: 4.5rem }</style>")
    page.run()


app = st.App(main, **server_options())
