"""Features from images. Only the tests marked `images` need timm."""

import hashlib
import io
import json
import pickle
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.spatial.distance import cosine
from sklearn.datasets import load_sample_images
from sklearn.decomposition import PCA

from splh_bench.data import images
from splh_bench.data.images import open_images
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
    error = cli("extract photos out.h5 --precision auto").err
    exact, reduced = stored("features", "exact.h5"), stored("features")
    assert_array_equal(reduced, exact // 32 * 32)
    cosines = [1 - cosine(*pair) for pair in zip(exact[::2], reduced[::2], strict=True)]
    assert (stored("precision", "exact.h5"), stored("precision")) == ("float32", "bfloat16")
    assert stored("least_cosine_to_float32") == pytest.approx(min(cosines), abs=1e-6)
    assert stored("mean_cosine_to_float32") == pytest.approx(np.mean(cosines), abs=1e-6)
    assert f"at least {stored('least_cosine_to_float32'):.5f}" in error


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
    monkeypatch.setattr(images, "CIFAR10_MD5", checksum)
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
def test_an_image_keeps_its_grey_in_any_depth_and_format(name, scale, capsys):
    Path("set/grey").mkdir(parents=True)
    kind = {257: np.uint16, 1: np.uint8}.get(scale, np.float32)
    Image.fromarray(np.full((8, 8), 100 * scale).astype(kind)).save(f"set/grey/{name}")
    Path("set/grey/notes.doc").touch()
    found = open_images("set", None)
    assert np.abs(np.asarray(found.read(0), dtype=int) - 100).max() <= 2
    assert "notes.doc" in capsys.readouterr().err


def test_floats_of_unknown_range_are_refused():
    Path("set/grey").mkdir(parents=True)
    Image.fromarray(np.full((8, 8), 900, np.float32)).save("set/grey/a.tiff")
    with pytest.raises(InputError, match="nothing says which is white"):
        open_images("set", None).read(0)
