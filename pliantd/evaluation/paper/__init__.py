"""The experiments in section 6 of the 2005 PLIANT paper."""
