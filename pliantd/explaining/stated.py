"""The user's likes and dislikes, and whether their picks and calendar bear them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.config import Settings
from pliantd.explaining.topics import Source, Split
from pliantd.learning.advice import Advice
from pliantd.learning.features.space import STATED
from pliantd.learning.learner import Flags, Floats, Profile
from pliantd.learning.paper.stated import stated_weights
from pliantd.model import Span

# How far the evidence must lean, in margins, to count as for or against.
_NOTICEABLE = 0.15


@dataclass(frozen=True, eq=False)
class Statement:
    advice: Advice
    liked: bool  # whether it stands under `like`
    direction: Floats  # weights that score how well an option follows it

    @property
    def quoted(self) -> str:
        return '"' + " ".join(self.advice.text.split()) + '"'

    @property
    def words(self) -> str:
        return f"you {'like' if self.liked else 'dislike'} {self.quoted}"

    def met_by(self, spans: Sequence[Span], zone: ZoneInfo) -> Flags:
        """Which lie in a liked time, or clear of a disliked one. All, if it names no time."""
        times, (starts, ends) = self.advice.times, np.array([span.instants for span in spans]).T
        if times is None:
            return np.ones(len(spans), bool)
        return times.mask(starts, ends, zone) if self.liked else ~times.touches(starts, ends, zone)

    def verdict(self, features: Floats, split: Split) -> tuple[int, Source]:
        """1 if the evidence favours the options that follow it, -1 if the others, else 0; and
        which evidence does so most."""
        follows = features @ self.direction
        above = follows > follows.mean() + 1e-9
        if not above.any():
            return 0, Source.PICKS
        leans = split.by_source @ (features[above].mean(axis=0) - features[~above].mean(axis=0))
        total = leans[Source.PICKS] + leans[Source.CALENDAR]
        source = max(Source.PICKS, Source.CALENDAR, key=lambda each: leans[each] * total)
        return int(np.sign(total)) if abs(total) > _NOTICEABLE else 0, source


def statements(
    advice: Sequence[Advice], profile: Profile, settings: Settings, now: datetime
) -> list[Statement]:
    """The default learner has a feature for each entry; the 2005 one spreads it over its table."""
    if not advice:
        return []
    own = [i for i, feature in enumerate(profile.features) if feature.concept == STATED]
    if own:
        columns = np.arange(len(profile.features))
        directions = [profile.stated * (columns == column) for column in own]
    else:
        directions = [stated_weights([each], settings.timezone, now) for each in advice]
    likes = len(settings.preferences.like)
    return [Statement(each, i < likes, directions[i]) for i, each in enumerate(advice)]
