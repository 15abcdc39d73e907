"""Features from images. Only the tests marked `images` need timm."""

import hashlib
import io
import json
import pickle
import shutil
import struct
import sys
import tarfile
import zlib
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import Mock

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.spatial.distance import cosine
from sklearn.datasets import load_sample_images
from sklearn.decomposition import PCA

from splh_bench.data.images import labelled_images
from splh_bench.data.images import network as networks
from splh_bench.data.images.labelled_images import open_images
from splh_bench.data.images.network import best_device
from splh_bench.errors import InputError
from tests.helpers import TESTS, load
from tests.images import thumbnail


def stored(name, path="out.h5"):
    with h5py.File(path) as file:
        return file.attrs[name] if name in file.attrs else file[name][()]


def test_extraction_resumes_and_its_output_is_a_dataset(cli, photos, network):
    network.stop_at = 22
    cli("extract photos out.h5 --batch-size 4", status=130)
    assert not Path("out.h5").exists()
    network.stop_at, network.seen[:] = None, []
    cli("extract photos out.h5")
    assert network.seen == [0, 20, 21, 22, 23]
    assert_array_equal(stored("features"), [thumbnail(Image.open(path)) for path in photos])
    assert [label.decode() for label in stored("labels")] == [path.parent.name for path in photos]
    assert (stored("model"), stored("format_version")) == ("resnet18.a1_in1k", 1)
    assert not Path("out.h5.parts").exists()
    assert float(cli("dataset=out.h5 method=classifier").runs[-1]["map"]) == 1
    assert "exists already" in cli("extract photos out.h5", status=2).err


def test_a_faster_precision_is_offered_measured_and_recorded(cli, photos, network):
    assert "faster with --precision bfloat16" in cli("extract photos exact.h5").err
    network.stop_at = 15
    cli("extract photos out.h5", status=130)  # its finished shard must not be mixed in
    network.stop_at = None
    said = cli("extract photos out.h5 --precision auto").err
    exact, reduced = stored("features", "exact.h5"), stored("features")
    assert_array_equal(reduced, exact // 32 * 32)
    cosines = [1 - cosine(*pair) for pair in zip(exact[::2], reduced[::2], strict=True)]
    assert (stored("precision", "exact.h5"), stored("precision")) == ("float32", "bfloat16")
    assert stored("least_cosine_to_float32") == pytest.approx(min(cosines), abs=1e-6)
    assert stored("mean_cosine_to_float32") == pytest.approx(np.mean(cosines), abs=1e-6)
    assert f"at least {stored('least_cosine_to_float32'):.5f}" in said


def test_features_of_format_1_open_whole():
    path = TESTS / "formats" / "features_v1" / "photos.h5"
    data = load(path)
    assert_array_equal(data.array("features"), stored("features", path))
    assert_array_equal(data.array("labels"), np.repeat([0, 1, 2], 8))


def test_streamed_pca_equals_batch_pca(cli, photos, network):
    cli("extract photos out.h5 --pca 3")
    expected = PCA(3).fit_transform([thumbnail(Image.open(path)).astype(float) for path in photos])
    assert_allclose(stored("features"), expected, atol=1e-3)
    assert "from 1 to 12" in cli("extract photos more.h5 --pca 13", status=2).err


def test_a_broken_image_is_named(cli, photos, network):
    photos[-1].write_bytes(photos[-1].read_bytes()[:100])
    assert f"{photos[-1]} cannot be read" in cli("extract photos out.h5", status=2).err


def test_the_archive_is_opened_only_once_its_checksum_matches(cli, network, monkeypatch):
    pixels = np.random.default_rng(0).integers(256, size=(6, 3072), dtype=np.uint8)
    with tarfile.open("cifar.tar.gz", "w:gz") as archive:
        for name, rows in (("test_batch", slice(4, 6)), ("data_batch_1", slice(4))):
            content = pickle.dumps({b"data": pixels[rows], b"labels": [3, 1, 4, 1, 5, 9][rows]})
            member = tarfile.TarInfo(f"cifar-10-batches-py/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert "stays unopened" in cli("extract cifar.tar.gz out.h5", status=2).err
    checksum = hashlib.md5(Path("cifar.tar.gz").read_bytes()).hexdigest()
    monkeypatch.setitem(labelled_images.ARCHIVES, "cifar10", ("cifar.tar.gz", f"md5:{checksum}"))
    cli("extract cifar.tar.gz out.h5")
    assert b"".join(stored("labels")) == b"314159"
    planes = [Image.fromarray(plane) for plane in pixels[5].reshape(3, 32, 32)]
    assert_array_equal(stored("features")[5], thumbnail(Image.merge("RGB", planes)))


def inputs_of_the_classifier(model, path):
    import timm

    seen = []
    model.get_classifier().register_forward_hook(lambda _, inputs, __: seen.append(inputs[0]))
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    model.eval()(transform(Image.open(path))[None])
    return seen[0].detach().numpy().ravel()


@pytest.mark.images
def test_pretrained_resnet18(cli, photos, monkeypatch):
    import timm

    monkeypatch.delenv("SPLH_OFFLINE")
    cli("extract photos out.h5 --device cpu")
    expected = inputs_of_the_classifier(
        timm.create_model("resnet18.a1_in1k", pretrained=True), photos[5]
    )
    assert_allclose(stored("features")[5], expected, atol=1e-4)
    assert json.loads(stored("preprocessing"))["input_size"] == [3, 224, 224]
    assert float(cli("dataset=out.h5 method=lsh bits=128").runs[-1]["map"]) > 0.9


@pytest.mark.images
def test_vgg16_gives_what_torchvisions_own_definition_does(cli, monkeypatch):
    import timm
    import torch
    from torchvision import models

    monkeypatch.delenv("SPLH_OFFLINE")
    for name, photo in zip("ab", load_sample_images().images, strict=True):
        Path("photos", name).mkdir(parents=True)
        for i in range(3):
            Image.fromarray(photo[i * 40 :, i * 100 :]).save(f"photos/{name}/{i}.png")
    cli("extract photos out.h5 --model vgg16.tv_in1k --device cpu")
    cli("extract photos reduced.h5 --model vgg16.tv_in1k --device cpu --precision bfloat16")

    # timm holds torchvision's weights in the same order, with fc6 and fc7 as convolutions.
    weights = timm.create_model("vgg16.tv_in1k", pretrained=True).state_dict().values()
    theirs = models.vgg16().eval()
    own = theirs.state_dict().items()
    theirs.load_state_dict({k: w.reshape(v.shape) for (k, v), w in zip(own, weights, strict=True)})
    theirs.classifier = theirs.classifier[:5]  # fc7 and its ReLU
    transform = models.VGG16_Weights.IMAGENET1K_V1.transforms()
    batch = [transform(Image.open(path)) for path in sorted(Path("photos").glob("*/*"))]
    expected = theirs(torch.stack(batch)).detach().numpy()
    assert_allclose(stored("features"), expected, atol=1e-4)
    assert 0.999 < stored("least_cosine_to_float32", "reduced.h5") < 1


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("a.pgm", 257),
        ("a.png", 257),
        ("a.tiff", 1 / 255),
        ("a.jfif", 1),
        ("a.jp2", 1),
        ("a.avif", 1),
    ],
)
def test_an_image_keeps_its_grey_in_any_depth_and_format(name, scale, caplog):
    Path("set/grey").mkdir(parents=True)
    kind = {257: np.uint16, 1: np.uint8}.get(scale, np.float32)
    Image.fromarray(np.full((8, 8), 100 * scale).astype(kind)).save(f"set/grey/{name}")
    Path("set/grey/notes.doc").touch()
    found = open_images("set", None)
    assert np.abs(np.asarray(found.read(0), dtype=int) - 100).max() <= 2
    assert "notes.doc" in caplog.text


RAMP = np.tile(np.linspace(0, 1, 64), (8, 1))


def decoded(white=None, **pictures):
    """The pictures, saved under their names with a dot for the underscore, and read again."""
    Path("set/a").mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        picture.save(f"set/a/{name.replace('_', '.')}")
    found = open_images("set", None, white)
    return [np.asarray(found.read(index), dtype=int) for index in range(len(found.names))]


@pytest.mark.parametrize(
    ("name", "kind", "white"),
    [
        ("a_tiff", np.int32, 255),
        ("a_tiff", np.int32, 65535),
        ("a_tiff", np.float32, 255),
        ("a_tiff", np.uint16, 4095),
        *(("a_png", np.uint16, white) for white in (255, 1023, 4095, 16383)),
    ],
)
def test_deep_images_span_black_to_white_and_keep_their_relative_brightness(name, kind, white):
    pictures = {name: RAMP * white, f"b{name}": RAMP * white / 4}
    bright, dim = decoded(**{key: values.round().astype(kind) for key, values in pictures.items()})
    assert_allclose(bright[..., 0], RAMP * 255, atol=1.5)
    assert_allclose(dim[..., 0], RAMP * 255 / 4, atol=1.5)


@pytest.mark.parametrize(
    ("pictures", "white", "message"),
    [
        ({"a_tiff": (RAMP * 900).astype("f4")}, 900, "nothing says which is white"),
        ({"a_tiff": (RAMP * 2).astype("f4")}, 2, "a.tiff .* nearly black"),
        (
            {"a_png": (RAMP * 65535).astype("u2"), "b_png": (RAMP * 4095).astype("u2")},
            65535,
            "b.png .* nearly black",
        ),
    ],
)
def test_an_image_whose_white_is_unknown_needs_the_option(pictures, white, message):
    with pytest.raises(InputError, match=f"{message}.*--white"):
        decoded(**pictures)
    assert_allclose(decoded(white)[0][..., 0], RAMP * 255, atol=1.5)


def test_twelve_bits_of_colour_in_sixteen_are_refused():
    def chunk(kind, content):
        body = kind + content
        return struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + np.repeat(row * 4095, 3).astype(">u2").tobytes() for row in RAMP)
    header = chunk(b"IHDR", struct.pack(">2I5B", 64, 8, 16, 2, 0, 0, 0))
    Path("set/a").mkdir(parents=True)
    content = header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    Path("set/a/a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + content)
    with pytest.raises(InputError, match=r"a\.png is in colour with 16 bits"):
        decoded()


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize(("name", "mode"), [("a_png", "RGBA"), ("a_png", "LA"), ("a_gif", "RGBA")])
def test_a_drawing_on_a_transparent_background_stays_visible(name, mode, ink):
    pixels = np.full((8, 8, 4), ink, np.uint8)
    pixels[..., 3] = 255 * np.eye(8)
    (picture,) = decoded(**{name: Image.fromarray(pixels).convert(mode)})
    assert_array_equal(picture[..., 0], np.where(np.eye(8), ink, 255 - ink))


def exif_with(*entries):
    fields = b"".join(struct.pack("<2HI4s", *entry) for entry in entries)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + fields + bytes(4)


TURNED = (0x0112, 3, 1, b"\6\0\0\0")


@pytest.mark.parametrize(
    ("name", "exif", "shape", "is_malformed"),
    [
        ("a.jpg", exif_with(TURNED), (64, 8), False),
        ("a.jpg", exif_with(TURNED, (0x011A, 2, 4, b"abc\0")), (64, 8), True),
        ("a.png", b"Exif\0\0nonsense", (8, 64), True),
    ],
)
def test_malformed_exif_is_named_and_the_picture_kept(name, exif, shape, is_malformed, caplog):
    Path("set/a").mkdir(parents=True)
    Image.fromarray((RAMP * 255).astype("u1")).save(f"set/a/{name}", exif=exif)
    assert decoded()[0].shape[:2] == shape
    assert (f"{name} has malformed EXIF" in caplog.text) == is_malformed


@pytest.mark.parametrize("multi_hot", [False, True])
def test_a_list_of_images_gives_their_labels(cli, photos, network, multi_hot):
    chosen = [path for path in photos if " " not in str(path)]
    classes = np.arange(len(chosen)) % 3
    labels = np.c_[np.eye(3, dtype=int)[classes], classes > 0] if multi_hot else classes
    lines = [
        f"{path.relative_to('photos')} {' '.join(map(str, np.ravel(label)))}"
        for path, label in zip(chosen, labels, strict=True)
    ]
    Path("photos/list.txt").write_text("\n".join(lines))
    cli("extract photos/list.txt out.h5")
    assert_array_equal(stored("features"), [thumbnail(Image.open(path)) for path in chosen])
    assert_array_equal(load("out.h5").array("labels"), labels)
    chosen[2].unlink()
    assert "line 3 names" in cli("extract photos/list.txt more.h5", status=2).err


def test_the_fastest_precision_is_found_without_pytorchs_private_functions(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", ModuleType("torch"))
    on_the_cpu = SimpleNamespace(_device="cpu")
    for is_native, precision in {True: "bfloat16", False: "float32"}.items():
        monkeypatch.setattr(networks, "get_host_cpu_features", {"avx512bf16": is_native}.copy)
        assert networks.Network._fastest_precision(on_the_cpu) == precision


def test_a_dataset_is_built_as_its_file_says_and_the_build_resumes(cli, network, monkeypatch):
    rng = np.random.default_rng(0)
    with tarfile.open("data/cifar-100-python.tar.gz", "w:gz") as archive:
        for name, n in (("train", 30), ("test", 6), ("meta", 0)):
            pixels = rng.integers(256, size=(n, 3072), dtype=np.uint8)
            labels = {b"fine_labels": [0, 1, 2] * (n // 3), b"coarse_labels": [0] * n}
            content = pickle.dumps({b"data": pixels, **labels})
            member = tarfile.TarInfo(f"cifar-100-python/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    checksum = hashlib.md5(Path("data/cifar-100-python.tar.gz").read_bytes()).hexdigest()
    entry = "cifar-100-python.tar.gz", f"md5:{checksum}"
    monkeypatch.setitem(labelled_images.ARCHIVES, "cifar100", entry)
    assert "data dataset=cifar100_resnet18" in cli("dataset=cifar100_resnet18", status=2).err
    command, network.stop_at = "data dataset=cifar100_resnet18 dataset.build.pca=5", 25
    cli(command, status=130)
    network.stop_at, network.seen[:] = None, []
    assert "36 items, 5 features" in cli(command).out
    assert network.seen == [0, *range(20, 36)]
    assert "36 items, 4 features" in cli(command.replace("pca=5", "pca=4"), "cache_dir=other").out
    shutil.copytree("cache/downloads", "other/downloads", dirs_exist_ok=True)
    assert "36 items, 4 features" in cli(command.replace("pca=5", "pca=4"), "cache_dir=other").out
    with h5py.File(*Path("cache/downloads").glob("*/cifar100_resnet18_pca128.h5")) as file:
        assert json.loads(file.attrs["preprocessing"]) == {
            "crop_pct": 1,
            "interpolation": "bilinear",
        }
        assert set(file["labels"]) == {b"0", b"1", b"2"}


@pytest.mark.parametrize(
    ("has_cuda", "has_mps", "device"),
    [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")],
)
def test_any_gpu_is_preferred_to_the_cpu(monkeypatch, has_cuda, has_mps, device):
    torch = Mock()
    torch.cuda.is_available.return_value = has_cuda
    torch.backends.mps.is_available.return_value = has_mps
    monkeypatch.setitem(sys.modules, "torch", torch)
    assert best_device() == device
