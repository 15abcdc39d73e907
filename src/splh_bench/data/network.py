"""A pretrained timm model as a function from images to features. It needs the `images` extra."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from splh_bench.data.download import is_offline
from splh_bench.errors import InputError


class Network:
    """The features are the input of the model's classifier: fc7, after its ReLU, for VGG16."""

    def __init__(self, name: str, device: str | None, preprocessing: dict[str, Any]) -> None:
        if is_offline():
            os.environ["HF_HUB_OFFLINE"] = "1"  # read when the hub's client is imported
        try:
            import timm
            import torch
        except ImportError as error:
            raise InputError("extract needs the images extra: pip install '.[images]'") from error
        self._device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        try:
            self._model = timm.create_model(name, pretrained=True).eval().to(self._device)
        except Exception as error:  # timm, the hub and torch each have their own
            offline = " (SPLH_OFFLINE forbids downloads)" if is_offline() else ""
            detail = " ".join(str(error).split())[:200]
            raise InputError(f"Cannot load {name} on {self._device}{offline}: {detail}") from error
        self.preprocessing = timm.data.resolve_model_data_config(self._model) | preprocessing
        self.versions = {"timm": timm.__version__, "torch": str(torch.__version__)}
        self._transform = timm.data.create_transform(**self.preprocessing)

    def features(self, read: Callable[[int], Image.Image], indices: range) -> np.ndarray:
        """One batch, as float32 (images, features)."""
        import torch

        with ThreadPoolExecutor() as pool:
            batch = torch.stack(list(pool.map(lambda index: self._transform(read(index)), indices)))
        with torch.inference_mode():
            maps = self._model.forward_features(batch.to(self._device))
            return self._model.forward_head(maps, pre_logits=True).flatten(1).float().cpu().numpy()
