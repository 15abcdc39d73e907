"""The public names, which are imported from `splh_bench` itself."""

from splh_bench.cli import run
from splh_bench.hashing.anchors import Anchored
from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.contract import check_method
from splh_bench.hashing.cross_modal import CrossModalHasher
from splh_bench.hashing.linear_form import LinearForm
from splh_bench.hashing.saving.model_files import load_model, save_model
from splh_bench.hashing.splh import SPLH
from splh_bench.metrics.evaluation import evaluate
from splh_bench.metrics.score import Retrieval, Score
from splh_bench.metrics.search import search
from splh_bench.protocol.split import Rows, Split
from splh_bench.protocol.stream import Corruption

__all__ = [
    "SPLH",
    "Anchored",
    "Corruption",
    "CrossModalHasher",
    "LinearForm",
    "OnlineHasher",
    "Retrieval",
    "Rows",
    "Score",
    "Split",
    "check_method",
    "evaluate",
    "load_model",
    "run",
    "save_model",
    "search",
]
