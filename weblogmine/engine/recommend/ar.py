"""Plain association rules: the most confident rule wins."""

from typing import Self

from weblogmine.engine.recommend.base import Options
from weblogmine.engine.recommend.histories import Histories
from weblogmine.engine.recommend.rules import BestRule, mine_rules


class Ar(BestRule):
    @classmethod
    def fit(cls, train: Histories, options: Options) -> Self:
        rules = mine_rules(train, options)
        return cls.of(rules, rules.confidences, train.page_count)
