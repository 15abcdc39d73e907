"""Another dataset in the place of one that an experiment asks for and cannot have."""

from collections.abc import Callable

from splh_bench.command_text import redraw_command
from splh_bench.config.dataset_config import ChosenDataset, dataset_config
from splh_bench.config.schema import Grid
from splh_bench.data.sources import is_present
from splh_bench.errors import MissingDataError
from splh_bench.planning.workspace import Workspace
from splh_bench.records.record import Request


def chosen_dataset(workspace: Workspace, dataset: str, grid: Grid) -> ChosenDataset:
    """Return the dataset's config under the user's keys, without touching its data."""
    choices = workspace.experiment_choice | {key: values[0] for key, values in grid.items()}
    job = workspace.composer.job(choices | {"dataset": dataset})
    return dataset_config(job, workspace.composer.files)


def plan_on_either(
    workspace: Workspace,
    plan_on: Callable[[str], list[Request]],
    datasets: tuple[str, str],
    chosen: Grid,
    experiment: str,
) -> tuple[list[Request], str]:
    """Return the requests on the first dataset, or those on the second with a message on why."""
    first, second = (chosen_dataset(workspace, name, chosen) for name in datasets)
    try:
        # Rebuilt features make the download unnecessary. A stand-in does not.
        if second.kind == "rebuilt" and "dataset.url" not in chosen:
            _refuse_download(workspace, first)
        return plan_on(datasets[0]), ""
    except MissingDataError as error:
        missing = error
    by_hand = [way for way in missing.remedies if way != first.if_missing]
    try:
        requests = plan_on(datasets[1])
    except MissingDataError as error:
        published = (
            "See our published results now. That needs no data, and takes a few seconds."
            f"\n    {redraw_command(experiment)}"
        )
        remedies = [*error.remedies, published, *by_hand] if error.remedies else []
        raise MissingDataError(error.cause, *remedies) from error
    message = f"{missing.cause} {second.label} takes the place of {first.label}."
    if second.kind == "stand-in":
        message += " It is a stand-in, so its scores reproduce nothing of the paper."
    return requests, "\n- ".join([message, *by_hand])


def _refuse_download(workspace: Workspace, dataset: ChosenDataset) -> None:
    """Raise a MissingDataError if the dataset's runs would have to download it."""
    if workspace.settings.train and not is_present(dataset, workspace.datasets.folders):
        cost = f" ({dataset.cost})" if dataset.cost else ""
        raise MissingDataError(
            f"The file of {dataset.label} is not here: {', '.join(dataset.files)}.",
            f"To download and use the authors' file{cost}, add dataset={dataset.yaml_name}",
        )
