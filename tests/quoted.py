"""The results that the docs quote, as the published tables have them.

A passage is a list of numbers that must stand on its page in that order, whatever the words between
them. `test_docs.py` checks that, and that the tables are what the records give.
"""

import re
from functools import cache

from splh_bench.paper import numbers
from tests.helpers import ROOT, read_csv

BITS = numbers.BITS
TABLES = {"cifar10": "table4_cifar10_vgg16", "mnist": "table6_mnist"}
PRESET_TABLES = {"cifar10": "readings_cifar10_vgg16", "mnist": "readings_mnist"}
PRESETS = ("SPLH", "SPLH (fitted)", "SPLH (balanced)", "SPLH (literal)")


def numbers_in(text):
    """Every number with two or more decimals, and every percentage, outside blocks of code."""
    prose = re.sub(r"```.*?```|Python [\d.]+(?: to [\d.]+)?", "", text, flags=re.S)
    found = re.findall(r"(?<![\w.])[−+]?(?:\d*\.\d\d+|[\d.]+%)", prose)
    return list(map(_plain, found))


def _plain(number):
    return re.sub(r"^([-+]?)0\.", r"\1.", number.replace("−", "-"))


def shown(*values, style=".3f"):
    return [_plain(format(value, style)) for value in values]


@cache
def rows(table):
    return read_csv(ROOT / "results" / "tables" / f"{table}.csv")


def value(table, method, column, **keys):
    (row,) = (r for r in rows(table) if r["method"] == method and keys.items() <= r.items())
    return float(row[column])


def gaps(place, score, preset="SPLH"):
    """Ours less the paper's, at each length."""
    return [
        value(PRESET_TABLES[place], preset, f"{score}_{bits}")
        - numbers.value(place, "splh", bits, score)
        for bits in BITS
    ]


def largest_gap(score, places=TABLES, preset="SPLH"):
    return max(abs(gap) for place in places for gap in gaps(place, score, preset))


def seen(method, dataset="mnist"):
    return value(f"leaderboard_{dataset}", method, "before_tuning_32_bits")


def growing(method, *kinds):
    return [value("leaderboard_mnist_growing", method, f"map_32_bits_{k}") for k in kinds]


def mean_in(figure, **keys):
    points = read_csv(ROOT / "results" / "figures" / f"{figure}.csv")
    (point,) = (point for point in points if keys.items() <= point.items())
    return float(point["mean"])


def differences(question):
    return [float(r["difference"]) for r in rows("differences_mnist") if r["question"] == question]


def headlines():
    return [
        shown(largest_gap("map", ["mnist"]), largest_gap("map", ["cifar10"])),
        shown(largest_gap("precision_h2", ["cifar10"]), largest_gap("precision_h2", ["mnist"])),
        shown(seen("HCOH", "cifar10_vgg16"), seen("SPLH", "cifar10_vgg16")),
        shown(seen("HMOH"), seen("SPLH")),
    ]


def osh():
    return shown(seen("OSH"), value("table6_mnist", "OSH (released)", "map_32"), style=".2f")


def readme():
    beside_the_paper = [
        value(f"{table}_comparison", method, f"map_{whose}", bits="32")
        for method in ("SPLH", "HCOH", "BSODH", "MIHash")
        for table in TABLES.values()
        for whose in ("measured", "paper")
    ]
    return [shown(*beside_the_paper), *headlines(), osh()]


def about_the_paper():
    by_length = [
        gap for score in ("map", "precision_h2") for place in TABLES for gap in gaps(place, score)
    ]
    by_preset = [
        largest_gap(score, [place], preset)
        for preset in PRESETS
        for score in ("map", "precision_h2")
        for place in TABLES
    ]
    times = [value("table7", method, "mnist_measured") for method in ("SPLH", "BSODH")]
    on_equal_features = [
        value("anchors_mnist", method, f"map_{features}")
        for features in ("plain_features", "1000_anchors")
        for method in ("SPLH", "HMOH")
    ]
    hcoh = value("table4_cifar10_vgg16_comparison", "HCOH", "map_difference", bits="32")
    return [
        shown(*on_equal_features),
        shown(hcoh),
        shown(*by_length, style="+.3f"),
        shown(*by_preset),
        shown(min(differences("HMOH")), max(differences("HMOH"))),
        shown(*times, style=".2f"),
        osh(),
    ]


def beyond_the_paper():
    def with_anchors(method, column="1000_anchors"):
        return value("anchors_mnist", method, f"map_{column}")

    def over_the_stream(policy):
        return value("updates_mnist", "SPLH", "map_over_the_stream", policy=policy)

    def in_turn(method):
        return mean_in("by_class_mnist", panel="All queries, 32 bits", line=method, x="20000")

    def empty_balls(method):
        return value("diagnostics_mnist", method, "radius_2_empty_balls", bits="128")

    if_frozen = [s for m in ("SPLH", "BSODH", "OSelH") for s in growing(m, "rehashed", "frozen")]
    tie_gap = max(
        abs(float(row["map_as_scored"]) - float(row["map_tie_aware"]))
        for row in rows("diagnostics_mnist")
        if row["map_as_scored"]
    )
    on_unseen = differences("Unseen classes")
    return [
        shown(with_anchors("Anchor ridge", "plain_features"), with_anchors("Anchor ridge")),
        shown(with_anchors("SPLH")),
        shown(*if_frozen),
        shown(*growing("SDOH-HC (codes from labels)", "own"), *growing("SDOH-HC", "rehashed")),
        shown(over_the_stream("Trigger"), over_the_stream("Every 4,000")),
        shown(min(on_unseen), max(on_unseen), style="+.3f"),
        shown(in_turn("SPLH"), in_turn("Anchor ridge")),
        shown(empty_balls("HCOH"), empty_balls("SPLH"), style=".0%"),
        shown(tie_gap),
    ]


def worth():
    ranked = [("Open ridge", "Hamming"), ("SPLH", "Hamming"), ("SPLH", "Asymmetric")]
    ranked += [("HCOH", "Hamming"), ("ITQ (offline)", "Hamming")]
    ranked += [(f"{name} (reference)", "Euclidean") for name in ("PQ", "Float search")]
    columns = [
        column
        for dataset in ("mnist", "cifar_10_", "cifar_100")
        for column in rows("worth")[0]
        if column.startswith(dataset) and not column.endswith("_std")
    ]
    return [
        shown(*(value("worth", method, column, ranking=ranking) for column in columns))
        for method, ranking in ranked
    ]


def leaderboard():
    def after_and_before(method):
        for dataset in ("mnist", "cifar10_vgg16", "cifar100_resnet18", "mirflickr_tags"):
            (row,) = (
                row
                for row in rows(f"leaderboard_{dataset}")
                if row["method"].removesuffix(" (extended)") == method
            )
            if tuned := row.get("map_32_bits") or row.get("map_at_1000_32_bits"):
                yield from (float(tuned), float(row["before_tuning_32_bits"]))

    methods = "Open ridge", "Anchor ridge", "SDOH-HC", "HMOH", "SPLH", "FOH", "MIHash", "HCOH"
    return [shown(*after_and_before(method)) for method in methods]


def streams():
    published = "SPLH", "HCOH", "MIHash", "HMOH", "FOH", "SDOH-HC"
    methods = *published, "Classifier", "Anchor ridge", "Open ridge", "LSH"
    names = ("shuffled", "growing_database", "5_tasks", "40_wrong_labels", "90_unlabelled",
             "long_tail_ratio_100")  # fmt: skip
    table = "robustness_cifar10_vgg16_32"
    return [shown(*(value(table, method, f"{name}_map") for name in names)) for method in methods]


def cross_modal():
    def on_wikipedia(method, task, codes):
        (row,) = (
            row
            for row in rows(f"cross-modal_{codes}")
            if row["method"].startswith(method) and row["task"] == task
        )
        return float(row["wikipedia_32_bits"])

    columns = [(task, codes) for task in ("T→I", "I→T") for codes in ("own_codes", "rehashed")]
    return [
        shown(*(on_wikipedia(method, *column) for column in columns))
        for method in ("ROHLSE", "LEMON", "Codeword ridge", "DOCH", "DOCMH", "DLFH", "OCMFH")
    ]


def findings():
    tables = [*worth(), *leaderboard(), *streams(), *cross_modal()]
    return [*tables, *about_the_paper(), *beyond_the_paper(), *headlines()]


def later_methods():
    """Ours and then the authors' code, in the table of docs/reference/methods.md."""
    theirs = {
        (row["method"], row["variant"]): float(row["map_mean"])
        for row in read_csv(ROOT / "tests" / "reference" / "authors_code_mnist_later.csv")
    }
    variants = {
        "SDOH": "pixels",
        "FOH": "mean_weights",
        "OHWEU": "symmetric",
        "OSelH": "code_defaults",
        "SDOH-HC": "kernel_frozen_at_chunk_1",
        "ITQ": "offline",
        "SDH": "offline",
    }
    ours = (seen(name + " (offline)" * (kind == "offline")) for name, kind in variants.items())
    return [shown(*ours, *(theirs[pair] for pair in variants.items()))]


def verdicts():
    """Each claim's number, and its verdicts on MNIST and on the rebuilt CIFAR-10."""
    cifar = "verdict_cifar_10_vgg16_features_rebuilt_with_timm"
    return [(r["claim"].partition(".")[0], r["verdict_mnist"], r[cifar]) for r in rows("claims")]


PASSAGES = {
    "README.md": readme,
    "docs/findings.md": findings,
    "docs/reference/methods.md": later_methods,
    "conf/experiment/all.yaml": headlines,
}
