"""How a field's choices stand to those of the request's other fields.

Two fields seldom mean one place, and often mean one row, one column or one part of the page.
"""

from collections.abc import Sequence

import numpy as np

from extraction.ranking.places import Places, Zone
from extraction.ranking.signals import POSITION

TERMS = 9
_SHARED = (
    [Zone.VALUE, Zone.BOX, Zone.LABEL, Zone.COLUMN],
    [Zone.BOX],
    [Zone.COLUMN],
    [Zone.LEAD],
    [Zone.SECTION],
)
_NEAR = 0.03


def terms(choices: Sequence[Places], shares: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each field, a row for each choice and for "absent": what it can expect to share with the others."""
    keys = [[_keys(places, zones) for zones in _SHARED] for places in choices]
    found = []
    for one, places in enumerate(choices):
        rows = np.zeros((len(choices), len(places) + 1, TERMS))
        for other in (other for other in range(len(choices)) if other != one):
            pairs = zip(keys[one], keys[other], strict=True)
            alike = [(own[:, None] == theirs) & (theirs != "") for own, theirs in pairs]
            _, box, column, lead, _ = alike
            table = lead & (keys[one][2] != "")[:, None] & (keys[other][2] != "")
            alike += [table & column & ~box, table & ~column & ~box]
            apart = abs(places.signals[:, POSITION, None] - choices[other].signals[:, POSITION])
            rows[other, :-1, :-1] = (np.array([*alike, np.exp(-apart / _NEAR)]) @ shares[other][:-1]).T
            rows[other, -1, -1] = shares[other][-1]
        found.append(
            np.column_stack([rows[..., 0].max(axis=0), rows[..., 1:].sum(axis=0) / max(len(choices) - 1, 1)])
        )
    return found


def _keys(places: Places, zones: Sequence[Zone]) -> np.ndarray:
    return np.array(["\n".join(places.text(at, zone) for zone in zones) for at in range(len(places))], object)
