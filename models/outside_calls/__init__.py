"""Scoring somebody else's calls, which come with their own dates and need no training."""
