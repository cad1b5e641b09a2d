"""The 2006 paper's justification as rules and antecedents, kept from when the ranking is made."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np

from pliantd.explaining import sentences
from pliantd.explaining.narration import Account
from pliantd.explaining.reasons import Analysis, Reason
from pliantd.explaining.record import Past
from pliantd.explaining.topics import Source, Topic
from pliantd.explaining.traits import particulars
from pliantd.learning.learner import Floats, Role
from pliantd.model import Inference, Justification

_NEAREST = 5
_SETTLED = 1 + 1e-6  # a pair with a larger margin is no support vector
_MODEL = ("initialPreferences", "hasLearnedWeights", "queryPoint")
_POINTS = ("hasSupportVectors", "queryPoint")
# How an option stands on a topic, for setting two side by side. Elsewhere its traits say it.
_STANDING = {
    Topic.TIME_OF_DAY: "starts at {start}",
    Topic.KIND_OF_MEETING: "starts at {start}",
    Topic.LEAD_TIME: "is on {date}",
    Topic.LENGTH: "lasts {length}",
}


@lru_cache(typed=True)  # members of two IntEnums can be equal
def name_of(member: Topic | Source) -> str:
    return member.name.lower().replace("_", " ")


class Justifier:
    def __init__(self, analysis: Analysis, scheme: str, past: Past) -> None:
        self._analysis, self._scheme = analysis, scheme
        self._ranking = ranking = analysis.ranking
        self._profile = profile = ranking.profile
        self._stated_scores = ranking.features @ profile.stated
        differences = profile.pairs.differences
        self._sizes = np.sqrt(np.einsum("ij,ij->i", differences, differences))
        self._members = analysis.split.members
        self._premises = self._shared_steps(past)

    def justify(self, at: int, role: Role, account: Account) -> Justification:
        analysis, ranking = self._analysis, self._ranking
        row = int(analysis.rows[at])
        option, margins = ranking.options[row], self._profile.margins
        steps = [
            *self._premises,
            Inference(
                "queryPoint", {"start": option.start.isoformat(), "end": option.end.isoformat()}
            ),
            Inference("hasRank", self._rank(row), _MODEL),
            Inference("hasInitialRank", {"rank": self._stated_rank(row)}, _MODEL[::2]),
            Inference(
                "hasMargin",
                {
                    "margin": _rounded(analysis.amounts[at].sum()),
                    "average_margin": _rounded(margins.mean()) if len(margins) else None,
                },
                ("hasRank", "hasSupportVectors"),
            ),
            Inference("hasContributions", self._contributions(at), _MODEL),
            *self._nearest(analysis.leads[at]),
            Inference("wasShown", {"scheme": self._scheme, "role": role}, ("hasRank",)),
            *(
                Inference(
                    "givesUp",
                    {"criterion": r.criterion, "detail": r.detail, "utility": _rounded(r.utility)},
                    ("queryPoint",),
                )
                for r in option.relaxed
            ),
            *(
                Inference("contradictsStated", {"says": sentences.overruling(*pair)}, _MODEL)
                for pair in analysis.overruled(at)
            ),
            *(
                Inference("givesReason", _reason(each), ("hasContributions",))
                for each in account.reasons
            ),
        ]
        return Justification(str(account.strategy), tuple(steps))

    def _shared_steps(self, past: Past) -> list[Inference]:
        profile, stated = self._profile, self._analysis.statements
        keys = set(profile.pairs.keys)
        used = [choice for choice in past.choices if choice.key in keys]
        support = Counter(
            profile.pairs.keys[i] for i in np.flatnonzero(profile.margins <= _SETTLED)
        )
        return [
            Inference(
                "initialPreferences",
                {
                    "like": [each.advice.text for each in stated if each.liked],
                    "dislike": [each.advice.text for each in stated if not each.liked],
                    "alpha": _rounded(profile.alpha),
                },
            ),
            Inference(
                "learnedSource",
                {
                    "choices": [choice.key for choice in used],
                    "first_made_at": used[0].made_at.isoformat() if used else None,
                    "last_made_at": used[-1].made_at.isoformat() if used else None,
                    "calendar_events": len(past.history),
                },
            ),
            Inference(
                "hasSupportVectors",
                {"pairs": len(profile.margins), "by_choice": dict(support)},
                ("learnedSource",),
            ),
            Inference("hasLearnedWeights", {"kernel": "linear"}, ("hasSupportVectors",)),
        ]

    def _rank(self, row: int) -> dict[str, Any]:
        ranking = self._ranking
        return {
            "rank": row + 1,
            "of": len(ranking.options),
            "score": _rounded(ranking.scores[row]),
            "given_up": _rounded(ranking.given_up[row]),
            "ranked_at": ranking.situation.now.isoformat(),
        }

    def _stated_rank(self, row: int) -> int | None:
        if not self._analysis.statements:
            return None
        scores = self._stated_scores
        return 1 + int((scores[: self._analysis.free] > scores[row] + 1e-9).sum())

    def _contributions(self, at: int) -> dict[str, Any]:
        """For each topic: its share of the margin, by source, and what there is to say."""
        analysis, record = self._analysis, self._analysis.record
        details = particulars(record.facts, at)
        held = [record.traits[i] for i in np.flatnonzero(record.holds[:, at])]
        standing = {trait.topic: trait.clause for trait in reversed(held)} | _STANDING
        reasons = sorted(analysis.reasons[at], key=lambda reason: reason.clarity)
        texts = {topic: clause.format_map(details) for topic, clause in standing.items()}
        texts[Topic.STATED] = sentences.standing_with(*analysis.obedience(at))
        grounds = {reason.topic: sentences.grounds(reason) for reason in reasons}
        amounts, parts = (
            analysis.amounts[at].round(3).tolist(),
            analysis.parts[at].T.round(3).tolist(),
        )
        return {
            name_of(topic): {
                "amount": amounts[topic],
                "by_source": {name_of(s): parts[topic][s] for s in Source if parts[topic][s]},
                "standing": texts.get(topic, ""),
                "grounds": grounds.get(topic, ""),
            }
            for topic in sorted(Topic, key=lambda topic: -amounts[topic])
            if amounts[topic]
        }

    def _nearest(self, lead: Floats) -> list[Inference]:
        """The pairs in which a pick differed from its rival as this does from the average."""
        profile = self._profile
        differences, margins = profile.pairs.differences, profile.margins
        cosines = differences @ lead / np.maximum(self._sizes * np.linalg.norm(lead), 1e-9)
        order = np.argsort(-cosines)
        is_support = margins[order] <= _SETTLED
        steps = []
        for rule, pairs in (
            ("hasCloseSupportVector", order[is_support][:_NEAREST]),
            ("hasCloseDataPoint", order[~is_support][:_NEAREST]),
        ):
            closest = ((differences[pairs] * lead) @ self._members).argmax(axis=1)
            steps += [
                Inference(
                    rule,
                    {
                        "choice": profile.pairs.keys[pair],
                        "similarity": _rounded(cosines[pair]),
                        "margin": _rounded(margins[pair]),
                        "closest_in": name_of(Topic(topic)),
                    },
                    _POINTS,
                )
                for pair, topic in zip(pairs.tolist(), closest.tolist(), strict=True)
            ]
        return steps


def _reason(reason: Reason) -> dict[str, Any]:
    return {
        "topic": name_of(reason.topic),
        "source": name_of(reason.source),
        "count": [reason.count.hits, reason.count.of] if reason.count else None,
    }


def _rounded(value: float | np.floating[Any]) -> float:
    return round(float(value), 3)
