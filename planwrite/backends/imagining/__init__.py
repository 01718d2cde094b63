"""How a model that follows a prompt plans and writes, whether it runs here or on a server."""

from planwrite.story import Schema

METHODS: dict[Schema, str] = {
    "static": "a critic picks among whole drafts, and any keyword not given comes from its pick",
    "dynamic": (
        "a critic picks among drafts of the rest of the story before each keyword, "
        "and so sees more drafts than under the static or direct schema"
    ),
    "outline": "a critic picks among outlines, unless one is given, and among drafts of each scene",
    "direct": "no plan, but the same critic and as many whole drafts as under the static schema",
}
METHODS_WITH_TRAINED_CRITIC = {
    schema: f"{method}; the critic was trained on earlier ratings"
    for schema, method in METHODS.items()
}
