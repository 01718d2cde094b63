"""Widgets, access and the launcher: the only user of Streamlit."""
