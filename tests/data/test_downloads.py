"""Downloads, from a server on the loopback interface."""

import gzip
import hashlib
import importlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from splh_bench.data import download, mnist
from tests.helpers import clusters, save_mat

QUOTA_PAGE = b"<!DOCTYPE html><html><title>Google Drive - Quota exceeded</title></html>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        content = server.files[self.path[1:]]
        fault = server.passing_faults.pop(0) if server.passing_faults else server.fault
        if fault in ("dead link", "overloaded"):
            self.send_error(404 if fault == "dead link" else 503)
            return
        content = {"quota page": QUOTA_PAGE, "short file": content[:-99]}.get(fault, content)
        asked = self.headers["Range"] if server.resumes else None
        start = int(asked[6:-1]) if asked else 0
        server.starts.append(start)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : -99 if fault in ("cut-off transfer", "stall") else None])
        if fault == "stall":
            server.over.wait(10)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("SPLH_OFFLINE")
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 1)
    of_gdown = importlib.import_module("gdown.download")
    monkeypatch.setattr(of_gdown, "CHUNK_SIZE", 1024)
    monkeypatch.setattr(of_gdown, "_wait_or_cancel", lambda **_: None)
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=int))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.fault = {}, [], None
        server.passing_faults, server.starts, server.resumes = [], [], True
        server.over = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def serve_mnist(server, monkeypatch):
    rng = np.random.default_rng(0)
    for name in mnist.MD5:
        pixels, labels = (
            rng.bytes(16 + 200 * 784),
            bytes(8) + rng.integers(4, size=200, dtype="u1").tobytes(),
        )
        content = pixels if "images" in name else labels
        monkeypatch.setitem(mnist.MD5, name, hashlib.md5(content).hexdigest())
        server.files[f"{name}.gz"] = gzip.compress(content, compresslevel=0)
    return f"experiment=table6 dataset.url={server.url} method=lsh bits=8 seed=0"


def serve_places(server, _=None):
    X, y = clusters(300, 16, 5)
    save_mat("served.mat", {"pca_feats": X, "labels": y[:, None]}, "7.3")
    server.files["places"] = Path("served.mat").read_bytes()
    sizes = "dataset.shape=[300,16] dataset.queries_per_class=5 dataset.stream=200"
    return f"dataset=places205 dataset.url={server.url}places {sizes} method=lsh"


def downloaded():
    return [path for path in Path("cache/downloads").rglob("*") if path.is_file()]


@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
def test_what_is_missing_is_fetched_once(cli, server, monkeypatch, serve):
    command = serve(server, monkeypatch)
    assert len(cli(command).runs) == 1
    assert sorted(path.read_bytes() for path in downloaded()) == sorted(server.files.values())
    server.requests.clear()
    cli(command)
    assert not server.requests
    assert not list(Path("data").iterdir())


@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
@pytest.mark.parametrize(
    "fault", ["dead link", "quota page", "cut-off transfer", "short file", "overloaded"]
)
def test_a_failed_download_gives_the_manual_steps_and_leaves_nothing(
    cli, server, monkeypatch, serve, fault
):
    command, server.fault = serve(server, monkeypatch), fault
    message = cli(command, status=2).err
    assert "its download failed" in message
    assert f"Download {server.url}" in message
    assert f"save it as {Path('data').resolve()}" in message
    assert "dataset=" in message.splitlines()[-1]
    assert not downloaded()
    server.fault = None
    cli(command)


@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
@pytest.mark.parametrize("fault", ["stall", "cut-off transfer", "overloaded"])
@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_outlasts_a_passing_fault(cli, server, monkeypatch, serve, fault, resumes):
    server.passing_faults, server.resumes = [fault], resumes
    cli(serve(server, monkeypatch))
    assert sorted(path.read_bytes() for path in downloaded()) == sorted(server.files.values())
    assert any(server.starts) == (resumes and fault != "overloaded")


def test_the_next_command_resumes_a_download(cli, server):
    command, server.fault = serve_places(server), "cut-off transfer"
    cli(command, status=2)
    server.fault, server.starts = None, []
    cli(command)
    assert server.starts[-1] > len(server.files["places"]) / 2


def test_a_dead_link_is_tried_once(cli, server):
    server.fault = "dead link"
    cli(serve_places(server), status=2)
    assert len(server.requests) == 1


def test_a_download_of_another_shape_is_refused(cli, server):
    message = cli(serve_places(server), "dataset.shape=[301,16]", status=2).err
    assert "shape (300, 16), not (301, 16)" in message
    assert not downloaded()


def test_a_download_with_another_checksum_is_refused(cli, server, monkeypatch):
    command = serve_mnist(server, monkeypatch)
    server.files["train-images-idx3-ubyte.gz"] = gzip.compress(bytes(16 + 200 * 784))
    assert "checksum" in cli(command, status=2).err
    assert not downloaded()


@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
def test_offline_nothing_is_requested(cli, server, monkeypatch, serve):
    command = serve(server, monkeypatch)
    monkeypatch.setenv("SPLH_OFFLINE", "1")
    assert "SPLH_OFFLINE forbids downloads" in cli(command, status=2).err
    assert not server.requests


def test_the_list_says_what_is_present_and_what_would_be_fetched(cli):
    Path("data/CIFAR10_VGG16_fc7.mat").touch()
    lines = cli("datasets").out.splitlines()
    states = {line.split()[0]: line.split()[1] for line in lines[2:] if line[0] != " "}
    assert states.items() >= {"cifar10": "present", "digits": "present", "mnist": "missing"}.items()
    assert any("Places205_AlexNet" in line and "drive.google.com" in line for line in lines)
