"""Each passage of the docs that quotes a result, as the published tables have it.

`test_docs.py` checks in turn that those tables are what the records give.
"""

from functools import cache

from splh_bench.paper import numbers
from tests.helpers import ROOT, read_csv

BITS = numbers.BITS
SPLH = "SPLH (fitted)"
TABLES = {"cifar10": "table4_cifar10_vgg16", "mnist": "table6_mnist"}
READINGS = {"cifar10": "readings_cifar10_vgg16", "mnist": "readings_mnist"}


@cache
def rows(table):
    return read_csv(ROOT / "results" / "tables" / f"{table}.csv")


def value(table, method, column, **keys):
    (row,) = (r for r in rows(table) if r["method"] == method and keys.items() <= r.items())
    return float(row[column]) if row[column] else None


def short(number, style=".3f"):
    return "–" if number is None else format(number, style).replace("0.", ".", 1).replace("-", "−")


def line(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def gaps(label, place, score):
    return [
        value(READINGS[place], label, f"{score}_{bits}") - numbers.value(place, "splh", bits, score)
        for bits in BITS
    ]


def worst(label, score, *places):
    return max(abs(gap) for place in places or TABLES for gap in gaps(label, place, score))


def board(method, column="map_32_bits", table="leaderboard_mnist"):
    return value(table, method, column)


def unseen(method):
    return board(method, "unseen_classes_32_bits")


def on_cifar(method):
    return board(method, table="leaderboard_cifar10_vgg16")


def tuned(method):
    return board(method, "map_tuned", "tuned_mnist_32")


def leaders():
    top = [row["method"] for row in rows("leaderboard_mnist")[:5]]
    return "\n".join(
        line(method, *map(short, (board(method), unseen(method), on_cifar(method))))
        for method in [*top, SPLH]
    )


def summary():
    return {
        "first": f"within {worst('SPLH', 'map', 'mnist'):.3f} of Table VI's mAP, but up to"
        f" {worst('SPLH', 'map', 'cifar10'):.2f} short of Table IV's",
        "fitted": f"within {worst(SPLH, 'map'):.2f} of both, but its Precision@H2 is up to"
        f" {worst(SPLH, 'precision_h2'):.2f} short",
        "hmoh": f"{board('HMOH'):.3f} against {board(SPLH):.3f} at 32 bits",
        "osh": f"{board('OSH'):.2f} at 32 bits, not"
        f" {value('table6_mnist', 'OSH (released)', 'map_32'):.2f}",
    }


def readme():
    baselines = "\n".join(
        line(
            method,
            *(
                "{} ({})".format(
                    *(
                        short(value(f"{table}_comparison", method, f"map_{whose}", bits="32"))
                        for whose in ("ours", "paper")
                    )
                )
                for table in TABLES.values()
            ),
        )
        for method in (SPLH, "HCOH", "BSODH", "MIHash")
    )
    return summary() | {"baselines": baselines, "leaders": leaders()}


def findings():
    places = {"mnist": "MNIST", "cifar10": "CIFAR-10, rebuilt"}
    differences = {row["methods"] + row["bits"]: row for row in rows("differences_mnist")}
    leads = [float(differences[f"HMOH − {SPLH}{bits}"]["difference"]) for bits in BITS]
    assert all(differences[f"HMOH − {SPLH}{bits}"]["verdict"] == "higher" for bits in BITS)
    on_unseen = [row for row in differences.values() if row["question"] == "Unseen classes"]
    assert {row["verdict"] for row in on_unseen} == {"too close to call"}
    shifts = [float(row["difference"]) for row in on_unseen]
    in_turn = {
        row["line"]: float(row["mean"])
        for row in read_csv(ROOT / "results" / "figures" / "by_class_mnist.csv")
        if row["panel"].startswith("All") and row["x"] == "20000"
    }
    empty = {
        m: value("diagnostics_mnist", m, "radius_2_empty_balls", bits="128") for m in ("HCOH", SPLH)
    }
    tie_gap = max(
        abs(float(row["map_as_scored"]) - float(row["map_tie_aware"]))
        for row in rows("diagnostics_mnist")
        if row["map_as_scored"]
    )

    def growing(method, kind):
        return board(method, f"map_32_bits_{kind}", "leaderboard_mnist_growing")

    def growing_on_cifar(method, kind):
        return board(method, f"map_32_bits_{kind}", "leaderboard_cifar10_vgg16_growing")

    def unseen_on_cifar(method):
        return board(method, "unseen_classes_32_bits", "leaderboard_cifar10_vgg16")

    def if_frozen(method):
        return f"from {growing(method, 'rehashed'):.3f} to {growing(method, 'frozen'):.3f}"

    def policy(name, column):
        return value("updates_mnist", SPLH, column, policy=name)

    def anchors(method, column):
        return value("anchors_mnist", method, f"map_{column}")

    return {
        "gaps": "\n".join(
            line(
                f"`{name}`, {heading}",
                title,
                *(short(g, "+.3f") for g in gaps(label, place, score)),
            )
            for name, label in (("splh_fitted", SPLH), ("splh", "SPLH"))
            for score, heading in (("map", "mAP"), ("precision_h2", "Precision@H2"))
            for place, title in places.items()
        ),
        "hmoh": f"by {min(leads):.3f} to {max(leads):.3f} over ten seeds",
        "osh": summary()["osh"],
        "claims": "\n".join(
            line(row["claim"], row["mnist"], row["cifar_10_vgg16_features_rebuilt_with_timm"])
            for row in rows("claims")
        ),
        "open": f"{board('Open ridge'):.3f} on MNIST, {unseen('Open ridge'):.3f} on its unseen"
        f" classes and {on_cifar('Open ridge'):.3f} on the rebuilt CIFAR-10",
        "anchor": f"{board('Anchor ridge'):.3f}, {unseen('Anchor ridge'):.3f} and"
        f" {on_cifar('Anchor ridge'):.3f}",
        "itq": f"offline ITQ has {unseen('ITQ (offline)'):.3f}",
        "new_images": f"`open_ridge` has {unseen_on_cifar('Open ridge'):.3f}, and SPLH the highest"
        f" mean, {unseen_on_cifar(SPLH):.3f}",
        "fresh": f"BSODH rises from {growing_on_cifar('BSODH', 'rehashed'):.3f} to"
        f" {growing_on_cifar('BSODH', 'frozen'):.3f}",
        "kernel": f"{anchors('Anchor ridge', 'plain_features'):.3f} without anchors; with 1,000,"
        f" it scores {anchors('Anchor ridge', '1000_anchors'):.3f} and SPLH"
        f" {anchors(SPLH, '1000_anchors'):.3f}",
        "tuned": "\n".join(
            line(method, short(board(method)), short(tuned(method)))
            for method in (SPLH, "MIHash", "HCOH", "SDOH", "HMOH", "SDOH-HC")
        ),
        "frozen": f"SPLH goes {if_frozen(SPLH)}, MIHash {if_frozen('MIHash')}, and OSelH, which"
        f" changes its choice of bits, {if_frozen('OSelH')}",
        "own": f"SDOH-HC scores {growing('SDOH-HC (codes from labels)', 'own'):.3f} with its own"
        f" codes, which come from the database's labels, and {growing('SDOH-HC', 'rehashed'):.3f}",
        "updates": f"{policy('Trigger', 'table_updates'):.0f} times for a mean mAP of"
        f" {policy('Trigger', 'map_over_the_stream'):.3f} over the stream; five evenly spaced"
        f" updates give {policy('Every 4,000', 'map_over_the_stream'):.3f}",
        "unseen": f"between {short(min(shifts), '+.3f')} and {short(max(shifts), '+.3f')}",
        "in_turn": f"SPLH keeps {in_turn[SPLH]:.3f} and BSODH {in_turn['BSODH']:.3f};"
        f" `anchor_ridge`, with its running sums, keeps {in_turn['Anchor ridge']:.3f}",
        "empty": f"{empty['HCOH']:.0%} of HCOH's and {empty[SPLH]:.0%} of SPLH's",
        "ties": f"on MNIST is {tie_gap:.3f}",
    }


def methods():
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
    ours = (board(name + " (offline)" * (kind == "offline")) for name, kind in variants.items())
    authors = (theirs[pair] for pair in variants.items())
    return {"later": f"{line('Ours', *map(short, ours))}\n{line('Authors', *map(short, authors))}"}


def report():
    return {name: summary()[name] for name in ("first", "fitted", "hmoh")}


PASSAGES = {
    "README.md": readme,
    "docs/findings.md": findings,
    "docs/methods.md": methods,
    "conf/experiment/all.yaml": report,
}
