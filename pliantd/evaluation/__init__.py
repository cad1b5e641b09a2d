"""Measuring learners: simulated people, the experiments of the paper, backtests."""
