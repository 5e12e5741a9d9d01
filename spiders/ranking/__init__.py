"""Spiders that are only a declaration: URLs, columns by header, and question templates."""

from spiders.ranking.declaration import Measure, Ranking
from spiders.ranking.sheets import Document, Sheet
from spiders.ranking.spanish import Subject
from spiders.ranking.spider import RankingSpider

__all__ = ["Document", "Measure", "Ranking", "RankingSpider", "Sheet", "Subject"]
