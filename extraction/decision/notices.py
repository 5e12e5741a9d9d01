"""Whether a page is a block, login or consent page, by a logistic model over what it says and how much.

`fetch.block_pages` knows the usual wordings with no model. This catches others, at a first reading.
"""

import numpy as np
from scipy.special import expit

from extraction.candidates.document import Document
from extraction.query.words import words_of
from extraction.ranking.embeddings import Embeddings, unit
from extraction.ranking.signals import scaled

_LONGEST = 2500
_LIKELY, _CERTAIN = 0.8, 0.99


def recognise(document: Document, embeddings: Embeddings, weights: np.ndarray, *, strict: bool) -> str:
    found = features(document, embeddings)
    if found is None or expit(found @ weights) < (_CERTAIN if strict else _LIKELY):
        return ""
    return f"The site answered with a block, login or consent page: {_heading(document)[:120]!r}."


def features(document: Document, embeddings: Embeddings) -> np.ndarray | None:
    """None for a page that says too much to be one."""
    text = document.page_text
    if len(text.text) > 4 * _LONGEST:
        return None
    content = " ".join(line.text for line in text.lines if not text.is_marginal(line.element))
    if len(content) > _LONGEST:
        return None
    meanings = [embeddings.vectors(words_of(part)).sum(axis=0) for part in (_heading(document), content)]
    numbers = sum(not text.is_marginal(figure.element) for figure in document.figures)
    signals = [
        1,
        scaled(len(content), _LONGEST),
        scaled(numbers, 20),
        bool(text.root.xpath("//input[@type='password']")),
        any(group.has_headers for group in document.groups),
    ]
    return np.concatenate([signals, sum(map(unit, meanings))])


def _heading(document: Document) -> str:
    text = document.page_text
    headings = (line.text for line in text.lines if line.level and not text.is_marginal(line.element))
    return next(headings, "") or text.title or text.text[:120]
