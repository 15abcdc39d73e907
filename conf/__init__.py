"""Hydra configs, installed as `splh_bench.conf`."""
