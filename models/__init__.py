"""The calendar, candidates, walk-forward scores, statistics and leak checks. No I/O."""
