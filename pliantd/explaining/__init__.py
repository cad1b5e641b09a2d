"""Why an option was shown and what was learned, in the user's terms. Pure, like all the core."""

from pliantd.explaining.explainer import Explainer
from pliantd.explaining.record import Past

__all__ = ["Explainer", "Past"]
