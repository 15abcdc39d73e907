"""Reproduce SPLH, and benchmark online hashing methods for image retrieval."""

from splh_bench.hashing.base import OnlineHasher
from splh_bench.hashing.splh import SPLH
from splh_bench.metrics.evaluation import evaluate

__all__ = ["SPLH", "OnlineHasher", "evaluate"]
