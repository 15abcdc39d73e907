import tempfile
from functools import partial

from splh_bench import evaluate
from tests.helpers import read_csv
from tests.speed.measure import command, fastest, show, splh_task
from tests.speed.scoring import PLACES, random_task, warm_up


def cores_and_size():
    """Two cores against one, and a database against one ten times as large"""
    warm_up()
    places = random_task(64, *PLACES)
    for work, task, top_k in (
        ("mAP@1,000, Places205's size", places, 1000),
        ("all scores, MNIST", splh_task(32), None),
    ):
        (two, scores), (one, expected) = (
            fastest(partial(evaluate, *task, top_k=top_k, threads=threads)) for threads in (2, 1)
        )
        assert scores == expected
        show(f"2 and 1 threads: {work}", two, one, at_least=1.7)

    table = "experiment=table6", "bits=16,32,64"
    _whole_command(*table, "bits=8", "seed=0")  # compiles, and converts the data
    (two, scores), (one, expected) = (_whole_command(*table, f"jobs={jobs}") for jobs in (2, 1))
    assert scores == expected
    show("2 and 1 workers: half of Table VI", two, one, at_least=1.7)

    tenth = random_task(64, PLACES[0], PLACES[1] // 10)
    for work, n_queries, top_k in (("mAP@1,000", None, 1000), ("full mAP", 200, None)):
        small, large = (
            fastest(
                partial(evaluate, q[:n_queries], db, ql[:n_queries], dl, top_k=top_k, threads=1)
            )[0]
            for q, db, ql, dl in (tenth, places)
        )
        show(f"244,477 and 2,444,772 items: {work}", small, large, at_most=12)
    small, large = (_one_run(n_items) for n_items in (244_887, 2_448_872))
    show("244,887 and 2,448,872 items: a whole run", small, large, at_most=12)


def _whole_command(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        seconds = command(*arguments, f"results_dir={folder}")[0]
        return seconds, [run["map"] for run in read_csv(f"{folder}/runs.csv")]


def _one_run(n_items):
    """SPLH, scored at all 20 checkpoints. The first attempt fills the cache."""
    run = "dataset=places205_synthetic", f"dataset.shape=[{n_items},128]", "jobs=1"
    _whole_command(*run, "method=lsh", "curve=false")
    return _whole_command(*run)[0]
