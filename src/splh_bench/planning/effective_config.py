"""A job's config with the values that it would run with, for `--cfg` to show."""

from omegaconf import DictConfig, OmegaConf

from splh_bench.config.composer import Composer
from splh_bench.config.dataset_config import dataset_for_parameters
from splh_bench.config.plugin_specs import base_score
from splh_bench.config.schema import DELETED, Choices, RunConfig, chosen_scores
from splh_bench.config.tuned_parameters import TunedParameters
from splh_bench.errors import unknown_name
from splh_bench.planning.grid import spec_of
from splh_bench.planning.method_parameters import set_values_for_dataset
from splh_bench.planning.workspace import Workspace


def effective_config(composer: Composer, choices: Choices) -> DictConfig:
    """The data is read only if it decides a value: through tuned parameters, or by its size."""
    job = composer.job(choices)
    run, dataset = job.root(RunConfig), dataset_for_parameters(job)
    set_values_for_dataset(job, dataset, dataset.kind, composer)
    job.set({"method.tuned": DELETED})
    if job.refers_to("dataset.") or TunedParameters(composer.files.folders).exist(run.tuning):
        job = composer.job(choices)
        with Workspace(composer, choices) as workspace:
            spec_of(workspace, job, run)
        job.set({"method.tuned": DELETED})
    for name in chosen_scores(composer.with_presets(choices)):
        if (file := base_score(name, composer.scores).partition("@")[0]) not in composer.scores:
            raise unknown_name("score", file, composer.scores)
        job.set({"score": {name: composer.scores[file]}})
    return OmegaConf.create(job.tree)
