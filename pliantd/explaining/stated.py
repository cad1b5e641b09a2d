"""The user's likes and dislikes, and whether their picks and calendar bear them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.config import Settings
from pliantd.explaining.record import Count, Record
from pliantd.explaining.topics import OF_CLOCK_AND_DAY, Source, Split, Topic
from pliantd.learning.advice import Advice
from pliantd.learning.features.space import STATED
from pliantd.learning.learner import Flags, Floats, Profile
from pliantd.learning.paper.stated import stated_weights
from pliantd.model import Span

# How far the evidence must lean, in margins, to count as for or against.
_NOTICEABLE = 0.15
_FEWEST = 2  # picks or meetings that must show it
_AKIN = 1.5  # standard deviations by which a feature differs if it says the same as a statement


def quote(text: str) -> str:
    return '"' + " ".join(text.split()) + '"'


@dataclass(frozen=True, eq=False)
class Statement:
    advice: Advice
    liked: bool  # whether it stands under `like`
    direction: Floats  # weights that score how well an option follows it

    @property
    def words(self) -> str:
        return f"you {'like' if self.liked else 'dislike'} {quote(self.advice.text)}"

    def met_by(self, spans: Sequence[Span], zone: ZoneInfo) -> Flags:
        """Which lie in a liked time, or clear of a disliked one. All, if it names no time."""
        times, (starts, ends) = self.advice.times, np.array([span.instants for span in spans]).T
        if times is None:
            return np.ones(len(spans), bool)
        return times.mask(starts, ends, zone) if self.liked else ~times.touches(starts, ends, zone)

    def followed(self, record: Record, source: Source) -> Count:
        """How many of the last picks or meetings did. Only times can be counted."""
        done = record.done[source]
        if self.advice.times is None or not done:
            return Count(source, 0, 0, 0.0)
        hits, chance = (
            self.met_by(done, record.zone).sum(),
            self.met_by(record.slots, record.zone).mean(),
        )
        return Count(source, int(hits), len(done), float(chance))

    def verdict(self, features: Floats, split: Split, record: Record) -> tuple[int, Source]:
        """1 if the evidence is for it, -1 if against, else 0; and which evidence leans most."""
        follows = features @ self.direction
        above = follows > follows.mean() + 1e-9
        if not above.any():
            return 0, Source.PICKS
        contrast = features[above].mean(axis=0) - features[~above].mean(axis=0)
        leans = split.by_source @ (contrast * self._concerns(features, contrast, split))
        total = leans[Source.PICKS] + leans[Source.CALENDAR]
        source = max(Source.PICKS, Source.CALENDAR, key=lambda each: leans[each] * total)
        lean = int(np.sign(total)) if abs(total) > _NOTICEABLE else 0
        if lean and self.advice.times is not None:
            count = self.followed(record, source)
            instances = count.hits if lean > 0 else count.of - count.hits
            lean *= lean * count.excess > 0 and instances >= _FEWEST
        return lean, source

    def _concerns(self, features: Floats, contrast: Floats, split: Split) -> Flags:
        """The features on its own subject. On a Friday, a taste for "soon" is none for Fridays."""
        if self.advice.times is not None:
            return np.isin(split.topics, [Topic.STATED, Topic.LENGTH, *OF_CLOCK_AND_DAY])
        akin = np.abs(contrast) > _AKIN * features.std(axis=0)
        return np.isin(split.topics, split.topics[akin | (self.direction != 0)])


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
