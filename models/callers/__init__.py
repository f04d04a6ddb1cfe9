"""Who makes calls: the baseline, fitted models, and outside callers."""
