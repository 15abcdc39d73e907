"""A pretrained timm model as a function from images to features. It needs the `images` extra."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any

import numpy as np
from llvmlite.binding import get_host_cpu_features
from PIL import Image

from splh_bench.command_text import install_command
from splh_bench.data.download import is_offline
from splh_bench.errors import InputError


class Network:
    """The features are the input of the model's classifier: fc7, after its ReLU, for VGG16."""

    def __init__(
        self, name: str, device: str | None, precision: str, preprocessing: dict[str, Any]
    ) -> None:
        if is_offline():
            os.environ["HF_HUB_OFFLINE"] = "1"  # read when the hub's client is imported
        try:
            import timm
            import torch
            from torchvision.transforms import ToTensor
        except ImportError as error:
            install = install_command("timm", "torch", "torchvision")
            raise InputError(f"extract needs the images extra: {install}") from error
        self._device = device or best_device()
        try:
            self._model = timm.create_model(name, pretrained=True).eval()
            self._model.to(self._device)
            if not self._device.startswith("mps"):
                self._model.to(memory_format=torch.channels_last)  # faster on a CPU
        except Exception as error:  # timm, the hub and torch each have their own
            offline = " (SPLH_OFFLINE forbids downloads)" if is_offline() else ""
            detail = " ".join(str(error).split())[:200]
            raise InputError(f"Cannot load {name} on {self._device}{offline}: {detail}") from error
        self.preprocessing = timm.data.resolve_model_data_config(self._model) | preprocessing
        self.versions = {"timm": timm.__version__, "torch": str(torch.__version__)}
        self._transform = timm.data.create_transform(**self.preprocessing)
        steps = self._transform.transforms
        steps[:] = [_as_tensor if isinstance(step, ToTensor) else step for step in steps]
        self.fastest = self._fastest_precision()
        self.precision = self.fastest if precision == "auto" else precision

    def _fastest_precision(self) -> str:
        """Hardware without a 16-bit type emulates it, more slowly than it runs float32."""
        import torch

        if self._device.startswith("cuda"):
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
            return "bfloat16" if is_native else "float16"
        is_native = self._device == "cpu" and get_host_cpu_features().get("avx512bf16", False)
        return "bfloat16" if is_native else "float32"

    def features(
        self, read: Callable[[int], Image.Image], indices: range, exact: bool = False
    ) -> np.ndarray:
        """One batch, as float32 (images, features). If `exact`, it is computed in float32 too."""
        import torch

        with ThreadPoolExecutor() as pool:
            batch = torch.stack(list(pool.map(lambda index: self._transform(read(index)), indices)))
        kind = torch.device(self._device).type
        is_reduced = not exact and self.precision != "float32"
        reduced = (
            torch.autocast(kind, getattr(torch, self.precision)) if is_reduced else nullcontext()
        )
        with torch.inference_mode(), reduced:
            maps = self._model.forward_features(batch.to(self._device))
            features = self._model.forward_head(maps, pre_logits=True)
        return np.from_dlpack(features.flatten(1).float().cpu()).copy()


def best_device() -> str:
    """Return PyTorch's name for an NVIDIA or AMD GPU, or else for a Mac's, or else for the CPU."""
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _as_tensor(image: Image.Image) -> Any:
    """Return an RGB image as torchvision's `ToTensor` does.

    Arrays pass through DLPack, because the last PyTorch for Intel Macs cannot exchange them with
    NumPy 2 in its own way.
    """
    import torch

    return torch.from_dlpack(np.array(image)).permute(2, 0, 1).contiguous().float().div(255)
