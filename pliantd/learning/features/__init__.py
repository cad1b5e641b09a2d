"""The default learner's features. Each module has a `TERMS` table and a `columns` to match."""
