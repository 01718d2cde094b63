"""MUC, B-cubed and CEAF-e, as Pradhan et al. (2014) define them for predicted mentions."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from planwrite.text.coreference.passage import Cluster

METRICS = ("muc", "b_cubed", "ceaf_e")


def count(truth: list[Cluster], found: list[Cluster]) -> NDArray[np.float64]:
    """Shape (metric, recall or precision, numerator or denominator). Add these over passages."""
    shared = np.zeros((len(truth), len(found)))
    owner = {span: column for column, cluster in enumerate(found) for span in cluster}
    for row, cluster in enumerate(truth):
        for span in owner.keys() & cluster:
            shared[row, owner[span]] += 1
    true_sizes, found_sizes = np.array([*map(len, truth)]), np.array([*map(len, found)])
    likeness = 2 * shared / np.add.outer(true_sizes, found_sizes)
    aligned = likeness[linear_sum_assignment(likeness, maximize=True)].sum()
    links = np.maximum(shared - 1, 0).sum()
    sides = [
        [
            (links, (sizes - 1).sum()),
            (((overlap**2).sum(axis=1) / sizes).sum(), sizes.sum()),
            (aligned, len(sizes)),
        ]
        for overlap, sizes in ((shared, true_sizes), (shared.T, found_sizes))
    ]
    return np.array(sides, dtype=np.float64).swapaxes(0, 1)


def f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """One for each metric, over any leading axes. The CoNLL score is their mean."""
    rates = counts[..., 0] / np.maximum(counts[..., 1], 1)
    return np.asarray(2 * rates.prod(axis=-1) / np.maximum(rates.sum(axis=-1), 1e-12))
