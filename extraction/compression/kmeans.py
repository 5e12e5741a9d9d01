"""K-Means over the embeddings of a page's blocks, to find the parts that the shortlist left out.

A shortlist often spends all its places on one table. The blocks that hold a field's likeliest values are
clustered, and each cluster with no value on the shortlist offers its best one.
"""

import warnings

import numpy as np
from sklearn.cluster import KMeans

from extraction.query.words import words_of
from extraction.ranking.embeddings import Embeddings, unit
from extraction.ranking.places import Places, Zone
from extraction.ranking.shortlist import RankedValue, Ranking

CLUSTERS = 8
_LIKELIEST = 30


def from_other_parts(places: Places, ranking: Ranking, embeddings: Embeddings) -> list[RankedValue]:
    """The best value of each cluster that has none on the shortlist, the likeliest first."""
    values, listed = ranking.values[:_LIKELIEST], len(ranking.shortlist)
    if len(values) <= listed + CLUSTERS // 2:
        return values[listed:]
    blocks = [f"{places.text(v.place, Zone.SECTION)} {places.text(v.place, Zone.BOX)}" for v in values]
    vectors = unit(np.array([embeddings.vectors(words_of(block)).sum(axis=0) for block in blocks]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Values of one block leave fewer distinct points than clusters.
        clusters = KMeans(min(CLUSTERS, len(values)), n_init=1, random_state=0).fit_predict(vectors)
    _, firsts = np.unique(clusters, return_index=True)
    return [values[at] for at in sorted(firsts) if at >= listed]
