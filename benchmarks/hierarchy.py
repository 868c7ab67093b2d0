"""ID3 on every PHOIBLE inventory beside scikit-learn, and counting the trees that ties allow."""

import warnings
from decimal import Decimal

import numpy as np
from common import Figure, argument_parser, print_table, seconds, timed

import fstlearn as fl
from fstlearn import hierarchy

REPEATS = 3


def as_matrix(table):
    """Number each value in float32, the type that scikit-learn works in, so it copies nothing."""
    _, codes = np.unique(table.matrix, return_inverse=True)
    return codes.reshape(table.matrix.shape).astype(np.float32)


def fit_entropy_tree(matrix, check_input=True):
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    return tree.fit(matrix, np.arange(len(matrix)), check_input=check_input)


def compare_with_scikit_learn(tables):
    import sklearn.tree

    # The peer's arrays are made off the clock; ours is timed from the feature tables.
    matrices = [as_matrix(table) for table in tables]

    def our_leaves(tree):
        return sum(1 for _ in tree.root.leaves())

    def unchecked(matrix):
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return fit_entropy_tree(matrix, check_input=False)

    their_leaves = sklearn.tree.DecisionTreeClassifier.get_n_leaves
    contenders = {
        "fstlearn `id3`": (hierarchy.id3, tables, our_leaves),
        "scikit-learn entropy tree": (fit_entropy_tree, matrices, their_leaves),
        "scikit-learn, input checks off": (unchecked, matrices, their_leaves),
    }
    results = {}
    for name, (build, inputs, count_leaves) in contenders.items():
        trees, duration = timed(lambda build=build, inputs=inputs: [*map(build, inputs)], REPEATS)
        results[name] = duration, sum(map(count_leaves, trees))
        del trees
    ours = results["fstlearn `id3`"][0]
    print_table(
        f"One tree for each of {len(tables):,} PHOIBLE inventories",
        ["Tool", "Time", "Times ours", "Leaves"],
        [
            [name, seconds(duration), f"{duration / ours:.1f}", f"{leaves:,}"]
            for name, (duration, leaves) in results.items()
        ],
    )


def count_largest(inventories):
    rows = []
    for key in sorted(inventories, key=lambda key: -len(inventories[key]))[:5]:
        table = inventories[key]
        count, duration = timed(lambda table=table: hierarchy.count_trees(table), REPEATS)
        name = f"{inventories.language(key)} ({key})"
        rows.append([name, len(table), f"{Decimal(count):.2e}", seconds(duration)])
    print_table(
        "Counting the allowed trees of the largest inventories",
        ["Inventory", "Segments", "Trees", "Time"],
        rows,
    )


def survey_all(inventories):
    survey, duration = timed(lambda: hierarchy.survey(inventories))
    print_table("Survey of PHOIBLE", ["", ""], [["Time", seconds(duration)], *survey.findings()])


def phoible(data):
    features = fl.read_features(data / "phoible" / "segments.tsv")
    return hierarchy.read_inventories(data / "phoible" / "inventories.tsv", features=features)


def figures(data, quick):
    """The survey is exact, so a finding that changes in any way is one that went missing."""
    for finding, value in () if quick else hierarchy.survey(phoible(data)).findings():
        yield Figure(f"{finding}: {value}", 1)


def main():
    inventories = phoible(argument_parser(__doc__).parse_args().data)
    # Every segment is a class of its own, which scikit-learn takes for a mistake.
    warnings.filterwarnings("ignore", "The number of unique classes")
    compare_with_scikit_learn(list(inventories.values()))
    count_largest(inventories)
    survey_all(inventories)


if __name__ == "__main__":
    main()
