"""A result never moves under its declared versions, so a reused record is one that holds today."""

import json
import shlex
from functools import cache

import pytest

from splh_bench.records.code_version import CodeVersions
from splh_bench.records.record import Request
from splh_bench.records.record_format import from_line
from splh_bench.records.store import lines_of
from tests import fixed_results
from tests.helpers import ROOT, read_csv

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("words", fixed_results.commands())
def test_a_result_moves_only_with_its_version(words):
    fixed = json.loads(fixed_results.FILE.read_text()).get(words, {})
    now = fixed_results.result_of(words)
    assert now["versions"] == fixed.get("versions"), "run `python -m tests.fixed_results`"
    advice = "raise the version of the part that has changed, or CORE_VERSION"
    assert now["scores"] == pytest.approx(fixed["scores"], abs=0.005, rel=0.005), advice


@cache
def published():
    return [from_line(line) for pack in ROOT.glob("results/records/*/*") for line in lines_of(pack)]


def test_every_published_record_has_todays_versions():
    versions = CodeVersions()
    assert len({record.spec.method.name for record in published()}) > 25
    outdated = {
        record.spec.method.name
        for record in published()
        if not versions.versions(Request(record.spec, ())).items() <= record.versions.items()
    }
    assert not outdated, "run `make publish`"
    assert sum(path.is_file() for path in (ROOT / "results").rglob("*")) < 500


SAMPLE = {
    "SPLH": "mnist method=splh split=test",
    "rebuilt features": "cifar10_vgg16 method=hcoh split=test",
    "anchors": "mnist method=hcoh anchors=1000",
    "a top K": "cifar100_resnet18 method=bsodh split=test",
    "tags": "mirflickr_tags method=foh",
    "two views": "wiki method=lemon database_codes=own",
    "classes in turn": "mnist method=classifier split=by_class",
    "frozen codes": "mnist method=hcoh split=growing database_codes=frozen",
    "updates": "mnist method=oselh updates=4000",
    "tasks": "cifar100_resnet18 method=hcoh split=tasks",
    "a long tail": "cifar100_resnet18 method=open_ridge split=long_tail",
    "wrong labels": "cifar100_resnet18 method=classifier label_noise=0.4",
    "missing labels": "cifar100_resnet18 method=foh unlabelled=0.9",
    "an asymmetric ranking": "cifar100_resnet18 method=itq split=unseen ranking=asymmetric",
    "reranking": "cifar100_resnet18 method=splh split=unseen rerank=1000",
    "a reference": "cifar100_resnet18 method=float_search split=test",
}


@pytest.mark.parametrize("kind", SAMPLE)
def test_a_published_record_of_each_kind_is_made_again(cli, real_data, shipped_data, kind):
    dataset, *keys = SAMPLE[kind].split()
    if dataset in ("mirflickr_tags", "wiki"):
        real_data("cross_modal")
    record = next(
        record
        for record in published()
        if record.spec.dataset.name == dataset and {*keys} <= {*shlex.split(record.command)}
    )
    cli(shlex.split(record.command)[1:], "curve=false")
    again, before = read_csv("outputs/runs.csv")[-1], record.checkpoints[-1]
    assert again["dataset_digest"] == record.spec.dataset.digest
    for score in {"map", "precision_h2", "forgetting"} & before.keys():
        assert float(again[score]) == pytest.approx(before[score], abs=0.005)
