"""The one page that a rater's link reaches. Each request that it makes checks the link."""

from planwrite.ui.widgets import mount

mount("rating", key="rating")
