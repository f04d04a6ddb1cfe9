"""The record of every look at test dates, and the attempts that it counts."""
