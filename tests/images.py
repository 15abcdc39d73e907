"""Fixtures for feature extraction."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from splh_bench.data.images import extraction

COLOURS = {"red": (200, 30, 30), "bleu clair": (120, 170, 250), "green": (30, 160, 30)}


@pytest.fixture
def photos():
    rng = np.random.default_rng(0)
    for name, colour in COLOURS.items():
        Path("photos", name).mkdir(parents=True)
        for i in range(8):
            pixels = rng.normal(colour, 20, (40, 50, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(f"photos/{name}/{i}.{['png', 'JPG'][i % 2]}")
    for clutter in ("photos/notes.txt", "photos/red/._0.png", "photos/red/Thumbs.db"):
        Path(clutter).write_text("no image")
    return sorted(path for path in Path("photos").glob("*/[0-9].*"))


def thumbnail(image):
    return np.asarray(image.resize((2, 2)), dtype=np.float32).ravel()


@pytest.fixture
def network(monkeypatch):
    """Thumbnails in place of a network; it notes what it sees, and can be interrupted."""

    class Thumbnails:
        seen, stop_at = [], None

        fastest = "bfloat16"

        def __init__(self, name, device, precision, preprocessing):
            self.preprocessing, self.versions = preprocessing, {}
            self.precision = self.fastest if precision == "auto" else precision

        def features(self, read, indices, exact=False):
            if self.stop_at in indices:
                raise KeyboardInterrupt
            self.seen.extend(indices)
            features = np.stack([thumbnail(read(index)) for index in indices])
            return features if exact or self.precision == "float32" else features // 32 * 32

    monkeypatch.setattr(extraction, "Network", Thumbnails)
    monkeypatch.setattr(extraction, "SHARD_IMAGES", 10)
    return Thumbnails
