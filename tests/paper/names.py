from pliantd.learning.paper.table import TRAITS

NAMES = tuple(trait.words for trait in TRAITS)
