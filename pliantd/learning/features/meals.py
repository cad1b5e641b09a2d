"""The feature that puts "Lunch with Ana" at lunchtime, which other meetings keep clear."""

import numpy as np

from pliantd.learning.features.terms import Scene, Term, bumps
from pliantd.learning.learner import Floats
from pliantd.learning.timeline import DAY, HOUR, Ints, word_codes

MEAL = "meals"
TERMS = (Term("at the time of the meal in its title", MEAL, 1.5, 4.0),)

_HOURS = {"breakfast": 8.0, "lunch": 12.25, "dinner": 19.0}
_HOUR_OF_WORD = {word_codes(meal, ())[0]: hour for meal, hour in _HOURS.items()}
_AROUND = frozenset(filter(None, word_codes("before after pre post", ())))  # "Sync after lunch"


def columns(slots: Ints, scene: Scene) -> Floats:
    words = scene.words if _AROUND.isdisjoint(scene.words) else ()
    hours = np.array([_HOUR_OF_WORD[word] for word in words if word in _HOUR_OF_WORD])
    return np.asarray(bumps(slots[:, 0] % DAY / HOUR, hours, 0.75).sum(axis=1, keepdims=True))
