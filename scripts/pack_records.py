"""Pack a results folder's records into one file for each dataset and method.

Of several records of one run only the newest is kept, and any older one of the same versions that
has checkpoints or scores which the newer ones lack.
A file that cannot be read stops the packing before any change.
"""

import sys
from collections import defaultdict
from pathlib import Path

from splh_bench.records.record import Record
from splh_bench.records.record_format import from_line
from splh_bench.records.store import lines_of, pack_of, record_files, results_lock, write_pack


def pack(results_dir: Path) -> None:
    with results_lock(results_dir):
        files = [results_dir / "records" / name for name in record_files(results_dir)]
        by_run: dict[str, list[tuple[Record, bytes]]] = defaultdict(list)
        for record, line in sorted(_read(files), key=lambda pair: pair[0].created, reverse=True):
            newer = by_run[record.spec.identity()]
            if not any(_holds_no_less(other, record) for other, _ in newer):
                newer.append((record, line))
        kept = [pair for pairs in by_run.values() for pair in pairs]
        packs = defaultdict(list)
        for record, line in kept:
            packs[pack_of(results_dir, record.spec)].append((_position(record), line))
        for path, lines in packs.items():
            write_pack(path, [line for _, line in sorted(lines)])
        for path in set(files) - set(packs):
            path.unlink()
    print(f"Packed {len(kept):,} records into {len(packs)} files")


def _holds_no_less(newer: Record, older: Record) -> bool:
    shared = newer.versions.keys() & older.versions.keys()
    is_outdated = not shared or any(newer.versions[part] != older.versions[part] for part in shared)
    return is_outdated or (newer.curve >= older.curve and {*newer.scores} >= {*older.scores})


def _position(record: Record) -> tuple[str, int, int, str]:
    """An order that keeps the diff of a pack small when a few of its records change."""
    spec = record.spec
    return spec.protocol.split, spec.bits, spec.seed, spec.identity()


def _read(files: list[Path]) -> list[tuple[Record, bytes]]:
    found = []
    for path in files:
        try:
            found += [(from_line(line), line) for line in lines_of(path)]
        except ValueError as error:
            sys.exit(f"Nothing was packed. {path} is damaged, or of a newer release: {error}")
    return found


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
