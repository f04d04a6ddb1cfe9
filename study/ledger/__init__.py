"""Every look at test dates, the attempts that they add up to, and reviewers' decisions."""
