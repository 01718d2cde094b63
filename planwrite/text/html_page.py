"""A page that needs no other file, script or connection. All text in it is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _templates() -> Environment:
    loader = PackageLoader("planwrite.text")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def html_page(template: str, title: str, **content: object) -> str:
    return _templates().get_template(f"{template}.html").render(title=title, **content) + "\n"
