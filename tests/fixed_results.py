"""The scores of one small run for each built-in part, with the versions that gave them.

After raising a version, run `python -m tests.fixed_results`. It replaces only the entries whose
versions have changed, so a result that moves under its old version keeps failing its test.
"""

import json
import tempfile
from pathlib import Path

import splh_bench
from splh_bench.records.record_format import from_line
from tests.helpers import TESTS, composer, record_files
from tests.methods.test_contract import CROSS_MODAL

FILE = TESTS / "fixed_results.json"
_NOT_FIXED = ("seconds", "search_ms", "state_mb")
_LISTS = ("top_ten", "precision_at_k", "task_matrix", "compatibility_matrix", "convergence")
_BEFORE_CHAOS = {"okh": 100, "adapthash": 200, "mihash": 200, "rohlse": 250}
"""On a longer stream, another processor's rounding sends these methods along another path."""


def _of_method(name):
    words = f"method={name}" + (" dataset=digit_halves" if name in CROSS_MODAL else "")
    return f"{words} dataset.stream={_BEFORE_CHAOS[name]}" if name in _BEFORE_CHAOS else words


def commands():
    names = composer().files.names
    scores = sorted({*names("score")} - {*_LISTS, "search_ms", "forgetting", "map_over_tasks"})
    return [
        *map(_of_method, sorted({*names("method")} - {"imported"})),
        *(f"method=classifier split={name}" for name in sorted(names("split"))),
        *(f"method=classifier split=tasks {name}=0.3" for name in sorted(names("corruption"))),
        *(f"method=classifier {name}=0.3" for name in sorted(names("corruption"))),
        f"method=hcoh score={','.join(scores)}",
        "method=hcoh database_codes=frozen",
        "method=ohweu database_codes=own",
        "method=hcoh updates=400",
        "method=hcoh ranking=asymmetric rerank=50",
        "method=hcoh anchors=100 ties=average dataset.top_k=100",
    ]


def result_of(words):
    """Return the run's versions and its last checkpoint's numbers."""
    with tempfile.TemporaryDirectory() as folder:
        usual = "dataset=digits", "bits=16", "curve=false", "jobs=1", f"results_dir={folder}"
        splh_bench.run(*usual, *words.split())
        (path,) = record_files(Path(folder))
        record = from_line(path.read_bytes())
    scores = {
        name: value
        for name, value in record.checkpoints[-1].items()
        if isinstance(value, int | float) and not name.endswith(_NOT_FIXED)
    }
    versions = {part: version.split()[0] for part, version in record.versions.items()}
    return {"versions": versions, "scores": scores}


if __name__ == "__main__":
    stored, fixed = json.loads(FILE.read_text()) if FILE.exists() else {}, {}
    for words in commands():
        now, before = result_of(words), stored.get(words, {})
        fixed[words] = before if before.get("versions") == now["versions"] else now
    lines = (f"{json.dumps(words)}: {json.dumps(one)}" for words, one in fixed.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
