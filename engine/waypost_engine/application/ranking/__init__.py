"""The learned ranker behind the `next` list, and the reasons that it gives."""

from .earlier import EarlierRun
from .fitting import fit_ranker, fit_rankers
from .model import SIGNALS, RankerModel
from .ranker import Ranker, Ranking

__all__ = ["SIGNALS", "EarlierRun", "Ranker", "RankerModel", "Ranking", "fit_ranker", "fit_rankers"]
