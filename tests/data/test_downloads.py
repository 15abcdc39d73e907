"""Downloads, from a server on the loopback interface."""

import gzip
import hashlib
import itertools
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from requests.adapters import HTTPAdapter

from splh_bench.data import transfer
from tests.helpers import clusters, save_mat, write

QUOTA_PAGE = (
    b"<!DOCTYPE html><html><title>Google Drive - Quota exceeded</title><style>p {}</style>"
    b'<p class="uc-error-subcaption">Too many users have viewed or downloaded this file recently.'
    b" Please try accessing the file again later. If the file you are trying to access is"
    b" particularly large or is shared with many people, it may take up to 24 hours to be able to"
    b" view or download the file.</p></html>"
)
CONFIRMATION_PAGE = (
    b'<!DOCTYPE html><html><form id="download-form"'
    b' action="https://drive.usercontent.google.com/places"></form></html>'
)
STATUSES = {"dead link": 404, "overloaded": 503, "too many requests": 429}


class Handler(BaseHTTPRequestHandler):
    """Each request meets the next of `passing_faults`, and when those are over, `fault`."""

    def do_GET(self):
        server, name = self.server, urlsplit(self.path).path[1:]
        server.requests.append(self.path)
        fault = server.passing_faults.pop(0) if server.passing_faults else server.fault
        content = server.files.get(name, b"")
        self.version = f'"{hashlib.md5(content).hexdigest()}"' if server.has_versions else None
        is_changed = server.heeds_if_range and self.headers["If-Range"] not in (None, self.version)
        asked = self.headers["Range"] if server.resumes and not is_changed else None
        start = int(asked[6:-1]) if asked else 0
        if fault in STATUSES:
            self.send_error(STATUSES[fault])
        elif fault == "quota page":
            self.send_page(QUOTA_PAGE)
        elif name in ("uc", "open"):
            self.send_page(CONFIRMATION_PAGE)
        elif start >= len(server.files[name]):
            self.send_error(416)
        else:
            self.send_file(server.files[name], start, fault)

    def send_page(self, page):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page)

    def send_file(self, content, start, fault):
        content = content[:-99] if fault == "short file" else content
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if self.server.has_lengths:
            self.send_header("Content-Length", str(len(content) - start))
        if self.version:
            self.send_header("ETag", self.version)
        self.send_header("Content-Disposition", 'attachment; filename="file"')
        self.end_headers()
        self.wfile.write(content[start : -99 if fault in ("cut-off transfer", "stall") else None])
        if fault == "stall":
            self.server.over.wait(10)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Every request goes to this server, whatever host it names."""
    monkeypatch.delenv("SPLH_OFFLINE")
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(transfer, "sleep", int)
    monkeypatch.setattr(transfer, "CHUNK_BYTES", 1024)
    send = HTTPAdapter.send

    def send_to_the_server(adapter, request, **options):
        request.url = server.url + request.path_url[1:]
        return send(adapter, request, **(options | {"proxies": {}}))

    monkeypatch.setattr(HTTPAdapter, "send", send_to_the_server)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.fault = {}, [], None
        server.passing_faults, server.starts, server.resumes = [], [], True
        server.has_versions = server.heeds_if_range = server.has_lengths = True
        server.over = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def serve_mnist(server, _=None):
    """Four small files in the place of MNIST's, with their own checksums."""
    rng, checksums = np.random.default_rng(0), {}
    for part, kind in itertools.product(("train", "t10k"), ("images-idx3", "labels-idx1")):
        shape = (200, 28, 28) if "images" in kind else (200,)
        values = rng.integers(256 if shape[1:] else 4, size=shape, dtype="u1")
        content = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes() + values.tobytes()
        name = f"{part}-{kind}-ubyte.gz"
        server.files[name] = gzip.compress(content, compresslevel=0)
        checksums[f"mnist/{name}"] = f"md5-unpacked:{hashlib.md5(content).hexdigest()}"
    write({"mine/dataset/small.yaml": f"defaults: [mnist, _self_]\nfiles: {json.dumps(checksums)}"})
    words = f"dataset=small dataset.url={server.url} method=lsh bits=8 seed=0"
    return f"--config-dir mine experiment=table6 {words}"


def serve_places(server, _=None, n_rows=300, names=("pca_feats", "labels"), version="7.3"):
    X, y = clusters(n_rows, 16, 5)
    variables = dict(zip(names, (X, y[:, None], y[::-1, None]), strict=False))
    if "pca_feats" in names:
        variables["images"] = np.arange(n_rows)[:, None]
    save_mat("served.mat", variables, version)
    server.files["places"] = Path("served.mat").read_bytes()
    sizes = "dataset.shape=[300,16] dataset.queries_per_class=5 dataset.stream=200 curve=false"
    return f"dataset=places205 dataset.url={server.url}places {sizes} method=lsh"


def serve_as_drive(server, _=None):
    """At the address in the dataset's config, behind a confirmation page."""
    return serve_places(server).replace(f"dataset.url={server.url}places", "")


def kept(folder):
    files = [path for path in Path("cache", folder).glob("*/**/*") if path.is_file()]
    return [path for path in files if path.name != "version"]


def downloaded():
    return [path for path in Path("cache/downloads").rglob("*") if path.is_file()]


@pytest.mark.slow
@pytest.mark.parametrize("serve", [serve_mnist, serve_places, serve_as_drive])
def test_what_is_missing_is_fetched_once(cli, server, monkeypatch, serve):
    command = serve(server, monkeypatch)
    assert len(cli(command).runs) == 1
    assert sorted(path.read_bytes() for path in downloaded()) == sorted(server.files.values())
    server.requests.clear()
    cli(command)
    assert not server.requests
    assert not list(Path("data").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
@pytest.mark.parametrize("fault", ["dead link", "quota page", "cut-off transfer", "overloaded"])
def test_a_failed_download_gives_the_manual_steps_and_is_tried_again(
    cli, server, monkeypatch, serve, fault
):
    command, server.fault = serve(server, monkeypatch), fault
    message = cli(command, status=2).err
    assert "its download failed" in message
    assert f"download {server.url}" in message
    assert f"save it as {Path('data').resolve()}" in message
    assert "dataset=" in message.splitlines()[-1]
    assert not downloaded()
    server.fault = None
    cli(command)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("serve", [serve_places, serve_as_drive])
@pytest.mark.parametrize("fault", ["overloaded", "too many requests", "quota page"])
def test_a_fault_while_resuming_loses_nothing(cli, server, serve, fault):
    command, server.fault = serve(server), fault
    server.passing_faults = [None] * (serve is serve_as_drive) + ["cut-off transfer"]
    message = cli(command, status=2).err
    (partial,) = kept("partial")
    assert f"resumes from the {partial.stat().st_size:,} bytes" in message
    assert ("24 hours" in message) == (fault == "quota page")
    cli(command, status=2)
    server.fault = None
    cli(command)
    assert server.starts[-1] > len(server.files["places"]) / 2
    assert [path.read_bytes() for path in downloaded()] == [server.files["places"]]


@pytest.mark.slow
@pytest.mark.parametrize("serve", [serve_places, serve_as_drive])
@pytest.mark.parametrize("fault", ["overloaded", "quota page"])
def test_a_passing_fault_while_resuming_is_outlasted(cli, server, serve, fault):
    server.passing_faults = [None] * (serve is serve_as_drive) + ["cut-off transfer", fault]
    cli(serve(server))
    assert server.starts[-1] > len(server.files["places"]) / 2


@pytest.mark.parametrize("faults", [["overloaded"] * 2, [None, "overloaded"]])
def test_a_servers_error_from_drive_is_retried(cli, server, faults):
    server.passing_faults = list(faults)
    assert len(cli(serve_as_drive(server)).runs) == 1


@pytest.mark.parametrize("serve", [serve_places, serve_as_drive])
def test_the_quota_message_is_shown_whole(cli, server, serve):
    server.fault = "quota page"
    message = cli(serve(server), status=2).err
    assert "up to 24 hours to be able to view or download the file" in message
    assert "p {}" not in message
    assert not kept("unchecked")


def test_a_partial_file_with_nothing_left_to_ask_for_is_started_again(cli, server):
    command, server.fault = serve_places(server), "cut-off transfer"
    cli(command, status=2)
    kept("partial")[0].write_bytes(server.files["places"] + b"more")
    server.fault = None
    cli(command)
    assert [path.read_bytes() for path in downloaded()] == [server.files["places"]]


def test_a_download_that_fails_its_check_is_kept_and_checked_again(cli, server, monkeypatch):
    command = serve_places(server, n_rows=304)
    for _ in range(2):
        message = cli(command, status=2).err
        (copy,) = kept("unchecked")
        assert "shape (304, 16), not (300, 16)" in message
        assert f"kept at {copy.resolve()}" in message
    assert copy.read_bytes() == server.files["places"]
    assert not downloaded()
    monkeypatch.setenv("SPLH_OFFLINE", "1")
    cli(command.replace("[300,", "[304,"))
    assert len(server.requests) == 1
    assert not kept("unchecked")


@pytest.mark.slow
@pytest.mark.parametrize("serve", [serve_mnist, serve_places])
def test_a_damaged_download_is_fetched_again_once_it_is_deleted(cli, server, monkeypatch, serve):
    command, server.fault = serve(server, monkeypatch), "short file"
    line = next(line for line in cli(command, status=2).err.splitlines() if "kept at" in line)
    Path(line.partition("kept at ")[2]).unlink()
    server.fault = None
    cli(command)


def test_a_download_with_another_checksum_is_refused(cli, server, monkeypatch):
    command = serve_mnist(server, monkeypatch)
    server.files["train-images-idx3-ubyte.gz"] = gzip.compress(bytes(16 + 200 * 784))
    assert "checksum" in cli(command, status=2).err
    assert not downloaded()


@pytest.mark.slow
@pytest.mark.parametrize(("n_rows", "version"), [(301, "5"), (297, "7.3")])
def test_a_few_rows_more_or_less_are_still_places205_and_are_reported(cli, server, n_rows, version):
    command = serve_places(server, n_rows=n_rows, version=version)
    sentence = f"has {n_rows} rows, where about 300 were expected"
    assert sentence in cli(command).err
    for train in ("true", "false"):
        table = cli(command, f"experiment=table5 bits=8 seed=0 train={train}").out
        assert " ".join(table.split()).count(sentence) == 1
        assert "Stand-in" not in table


def test_cifar10_has_exactly_its_rows(cli, server):
    command = serve_places(server, n_rows=301, names=("X", "y")).replace("places205", "cifar10")
    assert "shape (301, 16), not (300, 16)" in cli(command, status=2).err


def test_cifar10_is_read_by_its_names_beside_other_variables(cli):
    X, y = clusters(300, 16, 5)
    variables = {"trainCNN": X[:200], "testCNN": X[200:], "X": X[:99], "y": y[:99]}
    variables |= {"trainLabels": y[:200], "testLabels": y[200:]}
    save_mat("data/CIFAR10_VGG16_fc7.mat", variables, "5")
    assert "300 items" in cli("dataset=cifar10 method=lsh").err


@pytest.mark.parametrize("names", [("features", "labels"), ("X", "y")])
def test_a_file_under_other_names_is_read_if_it_is_unambiguous(cli, server, names):
    assert len(cli(serve_places(server, names=names)).runs) == 1


def test_names_that_the_user_types_are_not_optional(cli, server):
    command = serve_places(server, names=("features", "gnd", "label_2"))
    assert "dataset.labels=NAME" in cli(command, status=2).err
    assert "Did you mean 'gnd'" in cli(command, "dataset.labels=gnb", status=2).err
    cli(command, "dataset.labels=gnd")
    assert len(server.requests) == 1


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


@pytest.mark.parametrize("name", ["wiki", "uci_digits"])
def test_the_owners_files_are_downloaded_and_equal_our_copies(cli, server, real_data, name):
    source = real_data("cross_modal/wikiData.mat").parent
    server.files = {path.name: path.read_bytes() for path in source.glob("*.mat")}
    shutil.copy(source / f"{name}.npz", "data")
    Path("by_hand").mkdir()
    for path in source.glob("*.mat"):
        shutil.copy(path, "by_hand")
    assert "is ready" in cli(f"data dataset={name} dataset.url={server.url} data_dir=none").out
    assert len(server.requests) == 1
    shutil.move("cache", "filled")
    for place in ("data_dir=none cache_dir=filled", "data_dir=data", "data_dir=by_hand"):
        ended = cli(f"dataset={name} method=codeword_ridge bits=8 curve=false {place}")
        assert ("4 queries of the file are also" in ended.out) == (name == "uci_digits")
    assert [run["own_split"] for run in ended.runs] == ["True"]  # all three are one run
    assert len(server.requests) == 1


def test_a_file_under_the_owners_name_must_have_their_checksum(cli):
    save_mat("data/wikiData.mat", {"I_tr": np.eye(3)}, "5")
    assert "checksum is not that of the published" in cli("dataset=wiki", status=2).err


def test_without_cifar10_one_message_lists_the_ways_on(cli):
    first, *ways = cli("experiment=table4", status=2).err.split("\n- ")
    assert first.count("is missing") == 1
    assert "is missing" not in " ".join(ways)
    expected = "data_dir=CLONE/results/data", "3 to 6 hours", "train=false", "add dataset=cifar10"
    for way, words in zip(ways, expected, strict=True):
        assert words in way


def serve_table(server, name, n_rows, seed=0, checksum="null"):
    """A dataset `name`, whose file is features.csv. A cut one would still be readable."""
    X, y = clusters(n_rows, 4, 3, seed)
    rows = (
        f"{a:+.5f},{b:+.5f},{c:+.5f},{d:+.5f},{n}" for (a, b, c, d), n in zip(X, y, strict=True)
    )
    content = server.files[f"{name}/features.csv"] = "\n".join(["a,b,c,d,label", *rows]).encode()
    if checksum != "null":
        checksum = f"md5:{hashlib.md5(content).hexdigest()}"
    keys = f"files: {{features.csv: {checksum}}}\nurl: {server.url}{name}/"
    write({f"mine/dataset/{name}.yaml": keys})
    return f"data --config-dir mine dataset={name}"


@pytest.mark.parametrize("checksum", ["null", "its own"])
def test_files_of_one_name_at_two_addresses_are_two_files(cli, server, checksum):
    for name, n_rows in {"first": 90, "second": 120}.items():
        assert f"{n_rows} items" in cli(serve_table(server, name, n_rows, 0, checksum)).out


@pytest.mark.parametrize("lacking", ["nothing", "has_versions", "heeds_if_range"])
def test_a_file_that_changed_after_a_cut_is_started_again(cli, server, lacking):
    setattr(server, lacking, False)
    command, server.fault = serve_table(server, "table", 300), "cut-off transfer"
    cli(command, status=2)
    serve_table(server, "table", 300, seed=1)
    server.fault = None
    cli(command)
    assert [path.read_bytes() for path in downloaded()] == [*server.files.values()]


def test_without_a_length_only_a_checksum_shows_that_a_file_is_whole(cli, server):
    server.has_lengths, server.fault = False, "cut-off transfer"
    assert "has no checksum" in cli(serve_table(server, "table", 300), status=2).err
    assert not downloaded()
    server.fault = None
    assert "300 items" in cli(serve_table(server, "table", 300, checksum="its own")).out
