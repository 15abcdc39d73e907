"""Where the database's codes come from, against the same carried out by hand."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from splh_bench.baselines.hcoh import HCOH
from splh_bench.baselines.ohweu import OHWEU
from splh_bench.baselines.osh import OSH
from splh_bench.baselines.sdoh_hc import SDOHHC
from tests.helpers import clusters, read_csv, rows_of
from tests.methods.test_contract import METHODS
from tests.oracles import baselines, metrics

X, Y = load_digits(return_X_y=True)
X = normalize(X - X.mean(axis=0)).astype(np.float32)
ROWS = rows_of(Y, stream=750)
RUN = "dataset=digits dataset.stream=750 dataset.checkpoint_every=250 bits=16 jobs=1"


def trained(model, n_seen):
    return model.set_params(n_bits=16, random_state=0).fit(
        X[ROWS.stream[:n_seen]], Y[ROWS.stream[:n_seen]]
    )


def assert_scores(run, queries, codes, database):
    expected = metrics.scores(queries, codes, Y[ROWS.queries], Y[database])[0]
    assert float(run["map"]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("split", ["test", "growing"])
def test_each_checkpoint_of_rehashed_codes(cli, split):
    runs = cli(RUN, f"method=hcoh split={split}").runs
    for run, n in zip(runs, (250, 500, 750), strict=True):
        model, database = (
            trained(HCOH(), n),
            ROWS.stream[:n] if split == "growing" else ROWS.database,
        )
        assert_scores(run, model.transform(X[ROWS.queries]), model.transform(X[database]), database)


@pytest.mark.parametrize("split", ["test", "growing"])
def test_every_item_is_frozen_on_arrival_before_its_batch_is_learned(cli, split):
    runs = cli(
        RUN, f"method=hcoh split={split} database_codes=frozen dataset.freeze_every=250"
    ).runs
    others = ROWS.database[750:] if split == "test" else ROWS.database[:0]
    batch = np.r_[np.arange(750) // 250, np.arange(len(others)) * 3 // max(len(others), 1)]
    database = np.r_[ROWS.stream, others]
    by_function = [trained(HCOH(), n).transform(X[database]) for n in (250, 250, 500)]
    codes = np.array(by_function)[batch, np.arange(len(database))]
    for number, run in zip(range(3), runs, strict=True):
        queries = trained(HCOH(), 250 * (number + 1)).transform(X[ROWS.queries])
        assert_scores(run, queries, codes[batch <= number], database[batch <= number])


def test_a_method_supplies_its_own_codes(cli):
    keys = "split=growing database_codes=own curve=false"
    (run,) = cli(RUN, keys, "method=ohweu").runs
    model = trained(OHWEU(), 750)
    assert_scores(
        run,
        X[ROWS.queries] @ model._finished().W_queries_ > 0,
        model.transform(X[ROWS.stream]),
        ROWS.stream,
    )
    run = cli(RUN, keys, "method=sdoh_hc method.n_anchors=100").runs[-1]
    model = trained(SDOHHC(n_anchors=100, n_t=500), 750)
    assert_scores(run, model.transform(X[ROWS.queries]), model.stored_codes(), ROWS.stream)
    assert run["method_label"] == "SDOH-HC (codes from labels)"
    assert "no database codes of its own" in cli(RUN, keys, "method=hcoh", status=2).err


def test_codes_from_labels_are_marked_and_never_ranked_with_the_others(cli):
    cli("experiment=table6 method=ohweu,sdoh_hc database_codes=own seed=0", RUN)
    (path,) = Path("outputs/tables").glob("table6_digits_d*.md")
    ohweu, marked = (
        line for line in path.read_text().splitlines() if line.startswith(("| OH", "| SD"))
    )
    assert marked.startswith("| SDOH-HC (codes from labels) | 0.")
    assert "**" not in marked
    assert "<ins>" not in ohweu
    assert "second best: –" in path.read_text()
    assert read_csv(path.with_suffix(".csv"))[1]["method"].endswith("(codes from labels)")


@pytest.mark.parametrize(
    ("keys", "n_published", "updates", "bits"),
    [
        ("updates=200", 600, 3, 3 * 1597 * 16),
        ("updates=200 split=growing", 600, 3, (200 + 400 + 600) * 16),
        ("updates=never", 0, 0, 0),
    ],
)
def test_a_checkpoint_scores_the_last_published_function(cli, keys, n_published, updates, bits):
    run = cli(RUN, "method=hcoh", keys).runs[-1]
    assert (int(run["table_updates"]), int(run["reencoded_bits"])) == (updates, bits)
    model = (
        trained(HCOH(), n_published) if n_published else HCOH(16, random_state=0)._untrained(X, Y)
    )
    database = ROWS.stream if "growing" in keys else ROWS.database
    assert_scores(run, model.transform(X[ROWS.queries]), model.transform(X[database]), database)


def test_a_function_that_has_not_changed_is_not_published(cli):
    assert cli(RUN, "method=lsh updates=100").runs[-1]["table_updates"] == "0"
    assert (
        cli(RUN, "method=splh updates=100").runs[-1]["table_updates"] == "6"
    )  # not its first chunk


def test_the_trigger_publishes_what_tells_more_about_the_classes(cli):
    run = cli(RUN, "method=osh method.eta=3 updates=trigger").runs[-1]
    published, count = OSH(16, random_state=0)._untrained(X, Y), 0
    for n in range(100, 750, 100):  # the reservoir holds all of so short a stream
        seen, model = ROWS.stream[:n], trained(OSH(eta=3), n)
        new, old = (
            baselines.mutual_information(m.transform(X[seen]), Y[seen]) for m in (model, published)
        )
        published, count = (model, count + 1) if new > old else (published, count)
    assert 0 < int(run["table_updates"]) == count < 7
    codes = published.transform(X)
    assert_scores(run, codes[ROWS.queries], codes[ROWS.database], ROWS.database)


def final_scores(cli, *keys):
    """By method, with the usual checkpoints and with others."""
    runs = cli("-m", RUN, "bits=8 curve=true dataset.checkpoint_every=250,170", *keys).runs
    scores = {}
    for run in (run for run in runs if run["n_seen"] == "750"):
        scores.setdefault(run["method"], []).append((run["map"], run["table_updates"]))
    assert all(len(pair) == 2 for pair in scores.values())
    return scores


KINDS = ["", "database_codes=frozen", "database_codes=own", "updates=trigger", "updates=200"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_where_checkpoints_fall_changes_no_methods_final_score(cli, kind):
    X, y = clusters(900, 20, 6, spread=2)
    np.savez("own.npz", X=X, y=y)
    if kind.startswith("updates"):  # these have no hash function before their first chunk
        kind += " dataset.checkpoint_every=250,270"
    scores = final_scores(cli, "dataset=own.npz jobs=2", f"method={','.join(METHODS)}", kind)
    assert len(scores) >= (2 if "own" in kind else len(METHODS) - 2)
    assert [name for name, (first, second) in scores.items() if first != second] == []


@pytest.mark.parametrize("kind", ["database_codes=frozen", "updates=trigger"])
def test_nor_does_it_where_features_are_centred_on_the_past(cli, kind):
    ((first, second),) = final_scores(cli, "method=osh split=by_class", kind).values()
    assert first == second


def test_a_function_that_is_never_published_keeps_its_centring(cli):
    runs = cli(RUN, "method=hcoh split=by_class updates=never").runs
    assert len({run["map"] for run in runs}) == 1 < len(runs)
