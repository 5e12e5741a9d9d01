"""The shortlist's network: a score for each candidate, and one for "absent"."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from extraction.ranking.embeddings import WIDTH
from extraction.ranking.matching import MEASURES, OVERALL, REQUEST, ROLES, SENSE_TAGS, Matches
from extraction.ranking.places import TAG_BUCKETS, Zone
from extraction.ranking.signals import COLUMN_SIGNALS, SIGNALS

_WORD, _MEANING, _PLACE = 40, 24, 96


class ShortlistNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Linear(WIDTH, _MEANING)
        self.role = nn.Sequential(nn.Linear(ROLES + 6, _WORD), nn.ReLU())
        self.word_bias, self.word_gate = nn.Linear(_WORD, _WORD), nn.Linear(_WORD, _WORD)
        self.match = nn.Linear(MEASURES * len(Zone), _WORD)
        self.attention = nn.Linear(_WORD, 2)
        self.request = nn.Sequential(nn.Linear(2 * _MEANING + _WORD + REQUEST, 64), nn.ReLU())
        self.tags = nn.EmbeddingBag(TAG_BUCKETS + SENSE_TAGS, _MEANING, mode="sum", padding_idx=0)
        nn.init.zeros_(self.tags.weight)
        self.place = nn.Sequential(
            nn.Linear(SIGNALS + COLUMN_SIGNALS + OVERALL + _MEANING, _PLACE), nn.ReLU()
        )
        self.modulation = nn.Linear(64, _PLACE + 2 * _WORD + _MEANING)
        self.hidden, self.hidden_bias = nn.Linear(_PLACE + 2 * _WORD, 96), nn.Linear(64, 96)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(96, 48), nn.ReLU(), nn.Linear(48, 1))
        self.absent = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))
        self.dropout = nn.Dropout(0.1)

    def forward(self, batch: Sequence[Matches]) -> tuple[Tensor, Tensor]:
        """Scores of the candidates, padded to the longest list, and of "absent"."""
        roles = _padded([matches.roles for matches in batch])
        present = _padded([np.ones(len(matches.roles)) for matches in batch])[..., None]
        vectors = _padded([matches.vectors for matches in batch])
        if self.training:
            # Requests are few and alike. Noise and gaps keep them from being learned by heart.
            vectors = (vectors + 0.02 * torch.randn_like(vectors)) * (torch.rand_like(present) > 0.1)
        meaning = self.meaning(vectors * 3)
        role = self.role(torch.cat([roles, meaning[..., :6].tanh()], dim=-1)) * present
        attention = (self.attention(role) + 2 * roles[..., [0, 2]] + 30 * (present - 1)).softmax(dim=1)
        topic = torch.einsum("bth,btm->bhm", attention, meaning).flatten(1)
        asked = _padded([matches.request for matches in batch])
        request = self.request(torch.cat([self.dropout(topic), role.sum(dim=1) / 6, asked], dim=-1))

        # Each word is judged by where it matches, and counts by what sort of word it is.
        matched = torch.zeros(
            len(batch), max(len(m.words) for m in batch), roles.shape[1], self.match.in_features
        )
        for row, matches in zip(matched, batch, strict=True):
            row[: len(matches.words), : len(matches.roles)] = torch.from_numpy(matches.words)
        judged = (self.match(matched.mul_(1 / 128)) + self.word_bias(role)[:, None]).relu_()
        judged = judged * (self.word_gate(role).sigmoid() * present)[:, None]
        words = torch.cat([judged.sum(dim=2) / 2, judged.max(dim=2).values], dim=-1)

        numbers = _padded([matches.tags for matches in batch]).long()
        if self.training:
            numbers = numbers * (torch.rand(numbers.shape) > 0.3)
        tags = self.tags(numbers.flatten(0, 1)).unflatten(0, numbers.shape[:2])
        place = self.place(torch.cat([_padded([matches.signals for matches in batch]), tags], dim=-1))
        gains, wanted = self.modulation(request)[:, None].split([_PLACE + 2 * _WORD, _MEANING], dim=-1)
        hidden = self.hidden(torch.cat([place, words], dim=-1) * (1 + gains) * self._gaps(gains))
        scores = 2 * self.score(hidden + self.hidden_bias(request)[:, None])[..., 0]
        return scores + (tags * wanted).sum(dim=-1), self.absent(request)[:, 0]

    def _gaps(self, like: Tensor) -> Tensor:
        """Dropout that is the same for all of a field's candidates, so that they stay comparable."""
        return self.dropout(torch.ones_like(like))


def _padded(arrays: Sequence[np.ndarray]) -> Tensor:
    return pad_sequence([torch.from_numpy(array) for array in arrays], batch_first=True).float()
