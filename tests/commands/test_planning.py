"""Planning from plain values gives what Hydra would, and each protocol key is declared once."""

import shlex
from dataclasses import fields, replace

import numpy as np
import pytest

from splh_bench.config.composer import Composer
from splh_bench.protocol.rules import LABELS, Protocol
from splh_bench.records.record_format import from_line
from tests.helpers import composer, record_files, write


def assert_as_hydra_composes(some_composer, choices):
    quick = some_composer._composed_without_hydra(choices)
    whole = some_composer._composed_as_a_whole(tuple(some_composer._group_words(choices)))
    assert (quick.tree, quick.experiment) == (whole.tree, whole.experiment), choices
    assert quick.names.items() <= whole.names.items()


@pytest.mark.slow
@pytest.mark.parametrize("group", ["dataset", "method", "split", "launcher", "experiment"])
def test_every_built_in_file_is_read_as_hydra_composes_it(group):
    for name in composer().files.names(group):
        assert_as_hydra_composes(composer(), {group: name})


def test_a_command_on_built_in_files_composes_no_job_with_hydra(cli, monkeypatch):
    monkeypatch.setattr(Composer, "_composed_as_a_whole", None)
    assert len(cli("experiment=table6 dataset=digits method=lsh,hcoh bits=8 seed=0").runs) == 2


def test_a_users_defaults_interpolations_and_global_files_still_work(cli):
    write(
        {
            "mine/method/_base.yaml": "defaults: [hcoh, _self_]\nn_t: ${bits}",
            "mine/method/child.yaml": "defaults: [_base, _self_]\nlabel: Child\neta: 0.3",
            "mine/method/wide.yaml": "# @package _global_\nbits: 24\n"
            "method: {_target_: splh_bench.SPLH, label: Wide}",
        }
    )
    words = "--config-dir=mine dataset=digits curve=false"
    (child,) = cli(words, "method=child bits=8").runs
    assert (child["method.n_t"], child["method.eta"]) == ("8", "0.3")
    assert {run["method"]: run["bits"] for run in cli(words, "method=wide").runs}["wide"] == "24"


def test_every_key_of_the_protocol_reaches_the_command_the_csv_and_an_axis(cli):
    (run,) = cli("dataset=digits method=lsh curve=false database_codes=frozen").runs
    (path,) = record_files()
    record = from_line(path.read_bytes())
    for field in fields(Protocol):
        assert LABELS[field.name]
        assert field.name in run
        protocol = replace(record.spec.protocol, **{field.name: 4321})
        if field.name not in ("split", "validation"):  # the split's own file gives these
            command = replace(record, spec=replace(record.spec, protocol=protocol)).command
            assert any(word.endswith(f"{field.name}=4321") for word in shlex.split(command))


def test_items_with_very_many_tags_leave_half_of_them_for_the_stream(cli):
    rng = np.random.default_rng(0)
    np.savez("tagged.npz", features=rng.normal(size=(400, 8)), labels=rng.random((400, 40)) < 0.4)
    assert (
        cli("dataset=tagged.npz dataset.queries_per_class=9 method=lsh curve=false").runs[0][
            "n_seen"
        ]
        == "200"
    )
