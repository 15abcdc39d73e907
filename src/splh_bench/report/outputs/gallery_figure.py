"""A few queries, with the images that each method retrieves."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splh_bench.report.captions import figure_notes
from splh_bench.report.figure import Figure
from splh_bench.report.results import Results
from splh_bench.report.style import PAGE_INCHES

_MISS, _LABEL_INCHES = (0.8, 0.2, 0.07), 1.3
_PIXELS, _FRAME, _GAP = 64, 5, 4


@dataclass
class Gallery(Figure):
    """A figure with a block of images for each query, and a row in it for each method."""

    queries: list[np.ndarray] = field(default_factory=list)
    found: dict[str, list[list[tuple[np.ndarray, bool]]]] = field(default_factory=dict)
    """By method: for each query, the nearest images and whether each is relevant."""

    def lay_out(self) -> Any:
        from matplotlib.figure import Figure as Drawing

        n_rows, side = len(self.found) + 1, _PIXELS + _GAP
        inches = (PAGE_INCHES - _LABEL_INCHES) / len(self.queries) / 10.4
        drawing = Drawing((PAGE_INCHES, n_rows * inches + 0.4), layout="constrained")
        panels = drawing.subplots(1, len(self.queries), sharey=True, squeeze=False)[0]
        for i, axes in enumerate(panels):
            rows = [[(self.queries[i], True)], *(found[i] for found in self.found.values())]
            sheet = np.ones((n_rows * side, max(map(len, rows)) * side, 3))
            for y, row in enumerate(rows):
                for x, picture in enumerate(row):
                    sheet[y * side :, x * side :][:_PIXELS, :_PIXELS] = _tile(*picture)
            axes.imshow(sheet, interpolation="none")
            axes.set(xticks=[], frame_on=False)
            axes.set_yticks(side * np.arange(n_rows) + _PIXELS / 2, ["Query", *self.found])
            axes.tick_params(length=0)
            axes.grid(False)
        drawing.suptitle(textwrap.fill(self.heading, 120), fontsize=8)
        return drawing

    def data_rows(self) -> list[dict[str, Any]]:
        return [
            {"dataset": self.heading, "method": method, "query": query, "rank": rank}
            | {"relevant": is_relevant}
            for method, of_method in self.found.items()
            for query, pictures in enumerate(of_method, start=1)
            for rank, (_, is_relevant) in enumerate(pictures, start=1)
        ]


def _tile(picture: np.ndarray, is_relevant: bool) -> np.ndarray:
    """Return an image at a fixed size. A miss is framed and struck through, to show in grey."""
    from PIL import Image

    tile = np.array(Image.fromarray(picture).convert("RGB").resize((_PIXELS, _PIXELS))) / 255
    if not is_relevant:
        y, x = np.indices((_PIXELS, _PIXELS))
        is_edge = np.minimum.reduce([y, x, y[::-1], x[:, ::-1]]) < _FRAME
        tile[is_edge | (abs(x + y - _PIXELS) < 3)] = _MISS
    return tile


def retrieved(results: Results) -> list[Figure]:
    """Return a gallery of the first seed, for each length and each dataset of images."""
    figures: list[Figure] = []
    recorded = results.where(lambda outcome: outcome.record)
    for runs in recorded.by(lambda spec: (spec.dataset, spec.bits)).values():
        first_split, *_ = runs.by(lambda spec: (spec.seed, spec.protocol.fold)).values()
        if gallery := _gallery(first_split):
            figures.append(gallery)
    return figures


def _gallery(runs: Results) -> Gallery | None:
    """Return None if the items are not images, or if every method collapsed."""
    spec, pictures = runs.spec, runs.pictures(runs.spec)
    shown = [group for group in runs.by_method().values() if not group.collapsed]
    if not pictures or not shown:
        return None
    query_image, item_image = pictures
    found = {}
    for group in shown:
        nearest = group.records[0].checkpoints[-1]["top_ten"]
        found[group.method_label] = [
            [(item_image(item), bool(is_relevant)) for item, is_relevant in row] for row in nearest
        ]
    heading = f"{spec.dataset.title}, {spec.bits} bits"
    explanation = (
        f"These are the first queries of the run with seed {spec.seed}."
        " Irrelevant items are struck through."
    )
    return Gallery(
        title=f"{runs.title}: the ten nearest on {heading}",
        stem=runs.stem(spec.dataset.name, str(spec.bits)),
        panels=[],
        heading=heading,
        notes=figure_notes(runs, [explanation]),
        queries=[query_image(i) for i in range(len(nearest))],
        found=found,
    )
