"""Scores by sorting, one query at a time."""

import math

import numpy as np


def rankings(queries, database, query_labels, database_labels):
    """For each query, the sorted distances and whether each ranked item is relevant."""
    for code, label in zip(queries, query_labels, strict=True):
        distances = (database != code).sum(axis=1)
        order = np.argsort(distances, kind="stable")
        alike = database_labels == label if np.ndim(label) == 0 else database_labels @ label
        yield distances[order], alike[order] > 0


def average_precision(relevant):
    ranks = np.flatnonzero(relevant) + 1
    return np.mean(np.arange(1, len(ranks) + 1) / ranks) if len(ranks) else np.nan


def scores(queries, database, query_labels, database_labels, top_k=None, no_hit="drop"):
    """mAP, Precision@H2, and precision by K."""
    ranked = list(rankings(queries, database, query_labels, database_labels))
    ap = np.array([average_precision(relevant[:top_k]) for _, relevant in ranked])
    counted = len(ap) if no_hit == "zero" else np.isfinite(ap).sum()
    ball = [relevant[d <= 2].sum() / max((d <= 2).sum(), 1) for d, relevant in ranked]
    ks = [k for k in (1, 5, *range(10, 101, 10)) if k <= len(database)]
    at_k = {k: np.mean([relevant[:k].mean() for _, relevant in ranked]) for k in ks}
    return np.nansum(ap) / max(counted, 1), np.mean(ball), at_k


def map_by_radix_sort(queries, database, query_labels, database_labels):
    """The fastest plain NumPy, for whole bytes and up to 255 bits: popcounts, then a radix sort."""
    word = f"u{math.gcd(queries.shape[1] // 8, 8)}"
    queries, database = (np.packbits(codes, axis=1).view(word) for codes in (queries, database))
    by_word, values = np.ascontiguousarray(database.T), []
    for code, label in zip(queries, query_labels, strict=True):
        distances = np.bitwise_count(by_word[0] ^ code[0])
        for words, own in zip(by_word[1:], code[1:], strict=True):
            distances += np.bitwise_count(words ^ own)
        order = np.argsort(distances, kind="stable")
        values.append(average_precision((database_labels == label).take(order)))
    return np.nanmean(values)
