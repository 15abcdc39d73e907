"""The two views of a cross-modal item, and the directions in which one finds the other."""

from itertools import pairwise

from splh_bench.errors import InputError

VIEWS = ("image", "text")


def view_names(n_views: int) -> tuple[str, ...]:
    """Return the names of an item's views. A single view has the empty name."""
    return VIEWS if n_views > 1 else ("",)


def directions(n_views: int) -> dict[str, tuple[int, int]]:
    """Return the view of the queries and that of the database, by the direction's name."""
    if n_views == 1:
        return {"": (0, 0)}
    return {"image_to_text": (0, 1), "text_to_image": (1, 0)}


def view_columns(n_features: int, n_image_features: int) -> list[slice]:
    """Return the columns of each view. Without image features, there is one view of them all."""
    borders = sorted({0, n_image_features, n_features})
    return [slice(start, stop) for start, stop in pairwise(borders)]


def qualified(*parts: str) -> str:
    """Return a name such as `map_tail_image_to_text`, without the parts that are empty."""
    return "_".join(part for part in parts if part)


def view_number(view: str) -> int:
    if view not in VIEWS:
        raise InputError(f'view must be "image" or "text", not {view!r}')
    return VIEWS.index(view)
