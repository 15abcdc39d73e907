"""`splh-bench datasets`: what is at hand, and what would be downloaded."""

from splh_bench.commands.workspace import Workspace
from splh_bench.data.sources import is_present


def list_datasets(workspace: Workspace) -> None:
    folders = workspace.folders
    print(f"Looking in {folders.data}; downloads go to {folders.downloads}\n")
    for name in workspace.config.names("dataset"):
        if name == "file":
            continue
        config = workspace.config.dataset(name, {})
        state = "present" if is_present(config, folders) else "missing"
        print(f"{name:<20} {state:<8} {config.label}")
        where = f"downloaded from {config.url}" if config.url else config.if_missing
        if config.file or config.url:
            print(f"{'':<29} {config.file or 'mnist/*.gz'}: {where}")
