"""A chart as a file for a paper."""

from typing import Any

from planwrite.errors import PlanWriteError

FORMATS = ("pdf", "svg", "png")
_PNG_SCALE = 3


def figure_file(chart: Any, extension: str) -> bytes:
    """`chart` is one of Altair's."""
    import vl_convert

    if extension not in FORMATS:
        raise PlanWriteError("A figure is saved as .pdf, .svg or .png. Choose one of those.")
    chart = chart.configure_view(continuousWidth=420, continuousHeight=240)
    spec = chart.to_dict(validate=False)
    # With no address allowed, nothing in a chart can make the renderer fetch anything.
    options: dict[str, Any] = {"allowed_base_urls": []}
    if extension == "svg":
        return vl_convert.vegalite_to_svg(spec, **options).encode()
    if extension == "pdf":
        return vl_convert.vegalite_to_pdf(spec, **options)
    return vl_convert.vegalite_to_png(spec, scale=_PNG_SCALE, **options)
