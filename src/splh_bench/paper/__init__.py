"""SPLH's paper: its numbers, tables, figures and claims, built from `report`."""

SHORT_NAMES = {
    "scores": "splh_bench.paper.tables.scores",
    "times": "splh_bench.paper.tables.times",
    "learning_curves": "splh_bench.report.curves.learning_curves",
    "learning_auc": "splh_bench.paper.figures.learning_areas",
    "precision_curves": "splh_bench.report.curves.precision_curves",
    "precision_auc": "splh_bench.paper.figures.precision_areas",
    "sensitivity": "splh_bench.report.sensitivity.sensitivity",
    "headroom": "splh_bench.paper.beyond.headroom",
    "variants": "splh_bench.report.score_tables.variants",
    "forgetting": "splh_bench.paper.beyond.forgetting",
    "diagnostics": "splh_bench.paper.beyond.diagnostics",
    "readings": "splh_bench.report.score_tables.score_tables",
}
"""What `draw` in an experiment's config may say in place of a dotted path."""
