"""Bad input ends in a short message, before any training."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import clusters, record_files


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method=hcho", "Did you mean 'hcoh'"),
        ("method=SPLH", "Did you mean 'splh'"),
        ("dataset=minst", "Did you mean 'mnist'"),
        ("experiment=tabel6", "Did you mean 'table6'"),
        ("bit=8", "Did you mean 'bits'"),
        ("method.lamda1=0", "Did you mean 'method.lambda1'"),
        ("dataset.topk=5", "Did you mean 'dataset.top_k'"),
        ("launcher=slurm launcher.mem=3", "Did you mean 'launcher.mem_gb'"),
        ("ties=avg", "Did you mean 'average'"),
        ("bits=0", "bits must be from 1"),
        ("bits=100000", "bits must be from 1 to 4096"),
        ("bits=many", "bits: .*many"),
        ("seed=-1", "seed must be 0 or more"),
        ("jobs=0", "jobs must be 1 or more"),
        ("method.r=0", "r must be a whole number, 1 or more, not 0"),
        ("method.r=2.5", "r must be a whole number"),
        ("method.eta=nan", "eta must be a number above 0"),
        ("method.n_bits=8", "with bits=8"),
        ("-m method.r=10,-1", "not -1"),
        ("bits=8,16", "add -m"),
        ("bits", "not key=value"),
        ("bits=(", "Cannot read the value"),
        ("dataset=file", "needs dataset.path"),
        ("dataset=file dataset.path=nowhere.npz", "nowhere.npz: there is no such file"),
        ("dataset.queries_per_class=500", "smallest class has 174 items"),
        ("dataset.path=mine.npz", "dataset=digits reads no file"),
        ("dataset.stream=5000", "exceeds its database"),
        ("dataset.own_split=true", "no queries and database of its own"),
        ("method=sketchhash_released bits=64", "at most 50 bits"),
        ("experiment=table6 method.r=5", "needs method=NAME"),
        ("tune split=tasks validation=null method.eta=1,2", "never sees the queries"),
        ("--config-dir=nowhere", "has none of the folders"),
        ("train=false", "no records"),
        ("split=valid", "Did you mean 'validation'"),
        ("score=mapp", "Did you mean 'map'"),
        ("score=precision_at_k", "a list of numbers"),
        ("score.k=3", "set in its YAML file"),
        ("split.size=3", "Unknown key for test"),
        ("fold=2", "fold has no effect"),
        ("split=unseen fold=4", "has folds 0 to 3"),
        ("dataset.role=place205", "Did you mean 'places205'"),
        ("dataset.parameters_of=minst", "Did you mean 'mnist'"),
        ("dataset.kind=standin", "Did you mean 'stand-in'"),
        ("dataset.numbers_of=mnist", "numbers_of has no effect"),
        ("dataset.labels=y", "dataset.labels has no effect"),
        ("dataset.n_classes=3", "n_classes has no effect"),
        ("dataset=a.npz dataset.path=b.npz", "name two files"),
        ("method=okh anchors=5 method.n_anchors=9", "keep one"),
        ("experiment=unseen split=validation", "sets split itself"),
        ("experiment=by_class split=validation", "sets split itself"),
        ("experiment=fig9 method=splh method.r=5", "sets method.r itself"),
        ("experiment=fig5 curve=false", "needs every checkpoint"),
        ("-m seed=range(0,1000000000)", "1,000,000,000 runs, .* at most 100,000"),
        ("experiment=table6 seed=range(0,1000000000)", "at most 100,000"),
        ("experiment=table6 seed=range(50000)", "at most 100,000"),
        ("-m seed=range(1000) bits=range(1,1000)", "999,000 runs"),
        ("-m +hydra.sweeper.params={seed:'range(999999)'}", "at most 100,000"),
        ("-m seed=range(5,0)", "gives no values"),
        ("-m method=glob(zz*)", "gives no values"),
        ("-m seed=range(0,5,0)", "never ends"),
        ("-m method.eta=interval(0,1)", "hydra/sweeper=optuna"),
        ("anchors=1000000000", "at most 100,000"),
        ("method=okh method.n_anchors=1000000000", "at most 100,000"),
        ("method.label=${x}", r"method.label: .*'x' not found.*write \\\${"),
        ("launcher=slurm launcher.mem_gb=abc", "launcher.mem_gb must be a number"),
        ("launcher=slurm launcher.timeout_min=1.5", "launcher.timeout_min must be a whole"),
        ("launcher=slurm launcher.max_array_size=0", "launcher.max_array_size must be a whole"),
        ("+bits=8", "already at 'bits'"),
        ("-m +seed=0,1", "already at 'seed'"),
        ("~method.width", "does not exist"),
        ("~bits", "every run needs"),
        ("~method", "needs one method"),
        ("-m jobs=1,2", "jobs takes one value"),
        ("-m seed=0,1 results_dir=runs/${seed}", "results_dir takes one value"),
        ("hydra/launcher=joblib", "no effect without -m"),
        ("-m hydra/launcher=jobib", "Did you mean 'joblib'"),
        ("-m hydra/launcher=joblib launcher=slurm", "keep one"),
        ("-m hydra.sweeper.n_trials=3", "Could not override"),
        ("experiment=table6 hydra/sweeper=optuna", "no effect on an experiment"),
        ("hydra.searchpath=[file://nowhere]", "there is no file://nowhere"),
        ("--config-name=other", "Cannot find primary config 'other'"),
        ("tune experiment=table6", "takes no experiment"),
        ("method=imported method.path=x.npz anchors=50", "anchors has no effect on Codes"),
        ("method.pairs=some", "pairs must be one of all, balanced, sampled"),
        ("dataset.freeze_every=9", "no effect without database_codes=frozen"),
        ("split=validation split.reported_seeds=200", "Too few items are left"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, message):
    command, _, rest = (
        arguments.partition(" ") if arguments.startswith("tune") else ("", "", arguments)
    )
    error = cli(command, "dataset=digits", rest, status=2).err
    assert re.fullmatch(f"Error: .*{message}.*\n", error)
    assert not record_files()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "name"),
    [(4, "CIFAR10_VGG16_fc7.mat"), (5, "Places205_AlexNet_fc7_PCA128.mat"), (6, "train-images")],
)
def test_a_missing_dataset_says_where_to_get_it_and_where_to_put_it(cli, table, name):
    if table == 4:  # the authors' file is wanted only by name
        assert "add dataset=cifar10" in cli("experiment=table4", status=2).err
    error = cli(f"experiment=table{table}", "dataset=cifar10" * (table == 4), status=2).err
    assert re.search(f"download https://.* and save it as {Path('data').resolve()}.*{name}", error)


def test_multi_hot_labels_are_refused_by_a_method_that_needs_one_class(cli):
    X, y = clusters(300, 16, 5)
    np.savez("tags.npz", X=X, y=np.c_[np.eye(5)[y], y < 2])
    assert "HMOH needs one class" in cli("dataset=tags.npz method=hmoh", status=2).err
    ended = cli("experiment=table6 dataset=tags.npz method=hmoh,splh bits=8 seed=0 jobs=1")
    assert ended.err.index("Left out: HMOH") < ended.err.index("Runs to do")
    assert {run["method"] for run in ended.runs} == {"splh"}


def test_help_lists_the_choices(cli):
    assert re.search(r"experiment: abl.*method: adapthash.*bits: 32", cli("--help").out, re.DOTALL)
