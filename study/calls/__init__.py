"""Outside callers in a study: their names, their deliveries, and what a run saves of them."""
