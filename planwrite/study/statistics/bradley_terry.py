"""Bradley-Terry strengths, with a tie as half a win for each side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, logit, stdtrit

from planwrite.significance import LEVEL
from planwrite.study.statistics.clusters import Clusters, Grouping
from planwrite.study.statistics.vote_arrays import Array


@dataclass(frozen=True)
class Ranking:
    strengths: dict[str, float]
    """Strongest first. They sum to 1."""
    intervals: dict[str, list[float]] | None


def rank(votes: pd.DataFrame, clusters: Clusters) -> Ranking | None:
    """None if some systems never beat or tied the rest, or never met them: no strengths exist."""
    codes, systems = pd.factorize(pd.concat([votes["first"], votes.second]), sort=True)
    first, second = np.split(codes, 2)
    scores = (votes.outcome.to_numpy() + 1) / 2
    wins = np.zeros((len(systems), len(systems)))
    np.add.at(wins, (first, second), scores)
    np.add.at(wins, (second, first), 1 - scores)
    if connected_components(wins > 0, connection="strong")[0] > 1:
        return None
    import evalica  # It takes longer to import than most commands take to run.

    winners, losers = np.nonzero(wins)
    fitted = evalica.bradley_terry(
        winners.tolist(),
        losers.tolist(),
        [evalica.Winner.X] * len(winners),
        weights=wins[winners, losers].tolist(),
        tolerance=1e-10,
        limit=20_000,
    ).scores.sort_index()
    strengths = (fitted / fitted.sum()).to_numpy()
    order = np.argsort(-strengths, kind="stable")
    bounds = _intervals(strengths, first, second, scores, clusters)
    return Ranking(
        {systems[i]: float(strengths[i]) for i in order},
        None if bounds is None else {systems[i]: bounds[i].tolist() for i in order},
    )


def _intervals(
    strengths: Array, first: Array, second: Array, scores: Array, clusters: Clusters
) -> Array | None:
    """[systems, 2], from a cluster sandwich on the logit of each strength."""
    freedom = clusters.degrees_of_freedom
    if not freedom:
        return None
    identity = sparse.eye_array(len(strengths), format="csr")
    design = identity[first] - identity[second]  # [votes, systems]
    expected = expit(design @ np.log(strengths))
    information = design.T @ sparse.diags_array(expected * (1 - expected)) @ design
    to_logits = (np.eye(len(strengths)) - strengths) / (1 - strengths)[:, None]
    bread = to_logits @ np.linalg.pinv(information.toarray(), hermitian=True, rtol=1e-10)

    def variance(grouping: Grouping) -> Array:
        shape = grouping.groups.max() + 1, len(scores)
        sums = sparse.csr_array(((scores - expected)[grouping.votes], grouping), shape) @ design
        groups = sums.shape[0]
        meat = (sums.T @ sums).toarray() * groups / (groups - 1)
        return np.asarray(((bread @ meat) * bread).sum(1))

    reach = stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(clusters.variance(variance).clip(0))
    return np.asarray(expit(logit(strengths)[:, None] + np.outer(reach, [-1, 1])))
