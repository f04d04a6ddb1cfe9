"""Readers, cleaning, as-of joins, features, labels and example data."""
