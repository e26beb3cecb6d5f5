"""The plots that several kinds of study share, and the saving of figures."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from cosmotension.reporting.plots.style import RC_PARAMS
from cosmotension.storage.atomic import write_atomically

logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns about the fonts' timestamps


def save_figure(create_figure: Callable[[], Figure], stem: Path) -> None:
    """Call `create_figure` in the package's style, and save its result as `stem`.png and .pdf."""
    import matplotlib.pyplot as plt

    with mpl.rc_context(RC_PARAMS):
        figure = create_figure()
        figure.set_dpi(160)
        # While a figure has a layout engine, each save repeats the layout and draws it twice.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        with write_atomically(stem.with_suffix(".png")) as path:
            figure.savefig(path, dpi=figure.dpi)
        with write_atomically(stem.with_suffix(".pdf")) as path, _drop_font_layout_tables():
            figure.savefig(path, dpi=300, metadata={"CreationDate": None})
    plt.close(figure)


@contextmanager
def _drop_font_layout_tables() -> Iterator[None]:
    """
    Remove the OpenType layout tables from the fonts that are embedded within this context.

    A PDF positions each glyph itself, so it does not need them. Subsetting them would take a
    quarter of a figure's time, and Matplotlib has no option to drop them.
    """
    from fontTools import subset

    def load_font(*arguments: Any, **options: Any) -> Any:
        font = original_load_font(*arguments, **options)
        for table in {"GPOS", "GSUB", "GDEF", "MATH", "kern"} & {*font.keys()}:
            del font[table]
        return font

    original_load_font, subset.load_font = subset.load_font, load_font
    try:
        yield
    finally:
        subset.load_font = original_load_font
