"""List each dataset, whether it is on this machine, and how it is obtained.

splh-bench datasets
splh-bench datasets data_dir=/path/to/data
"""

from splh_bench.cli.command import Command
from splh_bench.cli.reply import Reply
from splh_bench.config.dataset_config import dataset_config
from splh_bench.config.schema import Settings
from splh_bench.data.sources import how_it_is_obtained, is_present
from splh_bench.errors import InputError
from splh_bench.files import printable


def execute(command: Command) -> Reply:
    command.refuse_runs("datasets")
    for key in command.grid:
        raise InputError(f"datasets lists them all, so {key} has no effect")
    composer, lines = command.composer, []
    folders = composer.job(command.typed).root(Settings).folders
    for name in composer.files.names("dataset"):
        if name == "file":
            continue
        dataset = dataset_config(composer.job({"dataset": name}), composer.files)
        state = "present" if is_present(dataset, folders) else "missing"
        lines.append(f"{name:<20} {state:<8} {dataset.label}")
        if dataset.files:
            text = printable(f"{', '.join(dataset.files)}: {how_it_is_obtained(dataset)}")
            lines.append(f"{'':<29} {text}")
    heading = f"Looking in {folders.data}; what is downloaded or built goes to {folders.downloads}"
    return Reply([heading, "\n".join(lines)])
