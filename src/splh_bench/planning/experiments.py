"""The runs of one table or figure, from its experiment's config and the user's choices."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from splh_bench.config.experiment_config import ExperimentConfig, experiment_config, stream_variants
from splh_bench.config.plugin_specs import load_target
from splh_bench.config.schema import DELETED, Grid
from splh_bench.config.search_spaces import variants_of
from splh_bench.errors import InputError, MissingDataError, unknown_name
from splh_bench.planning.grid import plan, request_for
from splh_bench.planning.results import results_of
from splh_bench.planning.substitutes import chosen_dataset, plan_on_either
from splh_bench.planning.workspace import Workspace
from splh_bench.records.record import Request
from splh_bench.report.figure import Figure
from splh_bench.report.formats.latex_section import write_protocol
from splh_bench.report.formats.writing import Output, write_all
from splh_bench.report.helpers.directions import in_each_direction
from splh_bench.report.model.table import Table
from splh_bench.report.notes import in_results_section
from splh_bench.report.outputs.curve_figures import precision_recall
from splh_bench.report.outputs.task_matrix_figure import task_matrices
from splh_bench.report.results import Results
from splh_bench.specs import RunSpec

# These choose which runs to show and where their data lies; any other key changes the results.
SELECTORS = ("dataset", "method", "bits", "seed", "dataset.path", "dataset.name", "dataset.label",
             "dataset.url")  # fmt: skip


class Experiment:
    """One experiment that draws. `chosen` holds the user's keys, which replace its own.

    If it is a part of a `report`, its runs are composed with that experiment's file.
    """

    def __init__(
        self, workspace: Workspace, name: str, config: ExperimentConfig, chosen: Grid, report: str
    ) -> None:
        self.name, self.config = name, config
        self._workspace, self._chosen = workspace, chosen | {"experiment": [report or name]}
        if self.config.streams is not None:
            names = workspace.settings.streams or self.config.streams
            self.config.variants = stream_variants(workspace.composer, names)
        self._draw = self._drawing_function()
        self._scores = workspace.scores_with(self.config.scores)
        self.focus = self._focus()
        self.requests: list[Request] = []
        self.missing: dict[str, str] = {}
        """Why each dataset that is not available is not, by its label."""
        self.substitutions: list[str] = []
        """A message for each dataset whose substitute is used."""

    @property
    def lacks_streams(self) -> bool:
        """Whether it is about streams that the user names, and they have named none."""
        return self.config.streams is not None and not self.config.variants

    def why_not(self) -> str | None:
        """Return why the user's keys conflict with the experiment's own, or None."""
        title = self.config.title
        fixed = {key: value for key, value in self.config.grid.items() if key != "tuning"}
        grids = [fixed, *self.config.variants.values()]
        if self.lacks_streams:
            return f"{title} needs some streams: add streams=tasks,label_noise or others"
        for key, values in self._chosen.items():
            own = [grid[key] for grid in grids if key in grid]
            differs = any(values not in (value, [value]) for value in own)
            if differs and key not in (*SELECTORS, "fold"):
                return f"{title} sets {key} itself: leave out {key}={','.join(map(str, values))}"
        if self._workspace.settings.curve is False and self.config.curve:
            return f"{title} needs every checkpoint: leave out curve=false"
        return None

    def datasets_among(self, offered: list[str]) -> list[str]:
        """Return those that take the place of one of its own datasets."""
        workspace, places = self._workspace, {*self.config.datasets}
        if "dataset" in self._chosen:  # otherwise CIFAR-100 is wanted for itself, not for Places205
            places = {str(chosen_dataset(workspace, name, {}).place_of) for name in places}
        return [
            name
            for name in offered
            if places & {name, chosen_dataset(workspace, name, self._chosen).place_of}
        ]

    def plan(self, datasets: list[str]) -> None:
        """Set `requests`: for every dataset that the user named, or else for the best available."""
        is_named, served = "dataset" in self._chosen, set()
        for dataset in datasets:
            config = chosen_dataset(self._workspace, dataset, self._chosen)
            is_optional = config.kind == "stand-in" and not is_named
            if is_optional and config.place_of in served:
                continue
            try:
                self._add_requests(
                    dataset, None if is_named else self.config.if_missing.get(dataset)
                )
                served.add(config.place_of)
            except MissingDataError as error:
                if not is_optional:
                    self.missing[str(config.label)] = str(error)

    def _add_requests(self, dataset: str, substitute: str | None) -> None:
        if not substitute:
            self.requests += self._requests_on(dataset)
            return
        requests, message = plan_on_either(
            self._workspace, self._requests_on, (dataset, substitute), self._chosen, self.name
        )
        self.requests += requests
        self.substitutions += filter(None, [message])

    def check_runs(self, specs: list[RunSpec]) -> None:
        """Refuse a command whose runs would leave this experiment with nothing to compare."""

    def _requests_on(self, dataset: str) -> list[Request]:
        workspace, requests = self._workspace, []
        chosen = {key: values for key, values in self._chosen.items() if key != "dataset"}
        if self._varies_the_focus():
            focus = plan(workspace, dataset, chosen | {"method": [self.focus]})[0].method
            variants, methods = variants_of(focus, str(self.config.vary)), [self.focus]
        else:
            variants, methods = self.config.variants or {"": {}}, []
        for variant, own in variants.items():
            keys = self.config.grid | own
            if not self._is_run_on(dataset, keys.pop("only", None)):
                continue
            curve = bool(keys.pop("curve", self.config.curve) or workspace.settings.curve)
            timed = bool(keys.pop("timed", self.config.timed))
            grid = {key: v if isinstance(v, list) else [v] for key, v in keys.items()}
            listed = grid.get("method", [])
            grid |= chosen | {"method": methods or self._methods(listed)}
            if methods:
                grid |= own
            specs = self._with_fitting_views(plan(workspace, dataset, grid, timed))
            requests += [request_for(spec, self._scores, curve, str(variant)) for spec in specs]
        return requests

    def _is_run_on(self, dataset: str, only: list[str] | None) -> bool:
        """A variant's `only` lists the datasets that it is for, unless the user names their own."""
        if only is None or "dataset" in self._chosen:
            return True
        places = [chosen_dataset(self._workspace, name, {}).place_of for name in (dataset, *only)]
        return places[0] in places[1:]

    def _with_fitting_views(self, specs: list[RunSpec]) -> list[RunSpec]:
        """Leave out the methods for another number of views, unless the user has named them."""
        named = [*self._chosen.get("method", []), self.focus]
        kept = [s for s in specs if not s.traits.takes_other_views or s.method.name in named]
        return kept or specs

    def _methods(self, listed: list[str]) -> list[str]:
        chosen = self._chosen.get("method")
        if not self.config.own_methods:
            return [name for name in listed if name in (chosen or listed)]
        methods = chosen or [*listed, *self._workspace.composer.files.own_names("method")]
        if self.focus and self.focus not in methods:
            return [*methods, self.focus]
        return methods

    def _focus(self) -> str | None:
        """Return the user's focus method, or the experiment's, or the one that it can vary."""
        files = self._workspace.composer.files
        if focus := self._workspace.settings.focus or self.config.focus:
            if focus not in files.names("method"):
                raise unknown_name("focus", focus, files.names("method"))
            return focus
        chosen, listed = self._chosen.get("method", []), self.config.grid.get("method", [])
        if self.config.vary and len(chosen) == 1 and chosen[0] not in listed:
            return chosen[0]
        return None

    def _varies_the_focus(self) -> bool:
        listed = self.config.grid.get("method", [])
        return bool(self.config.vary and self.focus and self.focus not in listed)

    def _drawing_function(self) -> Callable[[Results], Any]:
        draw, file = str(self.config.draw), f"experiment/{self.name}"
        if "." not in draw:
            raise InputError(
                f"{file}.yaml: draw must be a function's dotted path, such as"
                f" splh_bench.report.outputs.score_tables.score_tables, not '{draw}'"
            )
        if not callable(function := load_target(file, draw)):
            raise InputError(f"{file}.yaml: draw must name a function, and {draw} is none")
        return function

    def results(self, command: str = "") -> Results:
        """Return its outcomes. `command` is the one that draws it alone."""
        return results_of(
            self._workspace,
            self.name,
            self.config.title,
            self.requests,
            self.config.scores,
            all_scores=self._scores,
            missing=list(self.missing),
            changes=self._changes(),
            # Outputs for datasets of the user's choice must not replace the usual ones.
            suffix="_".join(map(self._name_of, self._chosen.get("dataset", []))),
            command=command,
            focus=self.focus,
        )

    def _changes(self) -> list[str]:
        """Return the user's keys that change the experiment, and do not just choose its runs."""
        workspace, chosen = self._workspace, self._chosen
        changes = [
            f"~{key}" if values == [DELETED] else f"{key}={','.join(map(str, values))}"
            for key, values in chosen.items()
            if key not in (*SELECTORS, "experiment")
        ]
        if workspace.chosen_scores:
            changes.append(f"score={','.join(workspace.chosen_scores)}")
        if workspace.settings.streams and self.config.streams:
            changes += [f"streams={','.join(workspace.settings.streams)}"]
        return changes

    def write(self, results: Results, folder: Path) -> list[Output]:
        """Draw its tables and figures, and write them into the folder."""
        return write_all(in_each_direction(self._outputs, results), folder)

    def write_alone(self, results: Results, folder: Path) -> list[Output]:
        """Do the same for a command that draws nothing else."""
        return self.write(results, folder)

    def _own_outputs(self, results: Results) -> list[Table | Figure]:
        own = self._draw(results)
        return [own] if isinstance(own, Table | Figure) else list(own)

    def _outputs(self, results: Results) -> list[Table | Figure]:
        """Return its own outputs, any curves that the user asked for, and any matrices of tasks."""
        own = self._own_outputs(results)
        stems = {output.stem for output in own if isinstance(output, Figure)}
        more = [*precision_recall(results), *task_matrices(results)]
        return [*own, *(figure for figure in more if figure.stem not in stems)]

    def _name_of(self, dataset: str) -> str:
        config = chosen_dataset(self._workspace, dataset, self._chosen)
        try:
            return self._workspace.datasets.describe(config).name
        except MissingDataError:
            return str(config.name)


class SectionPart(Experiment):
    """A part of a results section: an experiment with `standalone: true`."""

    def check_runs(self, specs: list[RunSpec]) -> None:
        reasons = [spec.traits.obstacle for spec in specs if spec.method.name == self.focus]
        if reasons and all(reasons):
            raise InputError(f"There is nothing to compare: {reasons[0]}")

    def results(self, command: str = "") -> Results:
        return replace(super().results(command), is_standalone=True)

    def write(self, results: Results, folder: Path) -> list[Output]:
        return write_all(in_each_direction(self._own_outputs, results), folder, in_results_section)

    def write_alone(self, results: Results, folder: Path) -> list[Output]:
        outputs, stem = self.write(results, folder), results.stem(results.suffix, "protocol")
        write_protocol([(results, outputs)], folder / "tables" / f"{stem}.tex")
        return outputs

    def _focus(self) -> str:
        if focus := super()._focus():
            return focus
        if len(own := self._workspace.composer.files.own_names("method")) != 1:
            raise InputError(f"{self.config.title} is about one method: add focus=NAME")
        return own[0]


def experiment_named(workspace: Workspace, name: str, chosen: Grid, report: str = "") -> Experiment:
    config = experiment_config(workspace.composer, name)
    kind = SectionPart if config.standalone else Experiment
    return kind(workspace, name, config, chosen, report)
