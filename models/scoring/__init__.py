"""From calls and outcomes to scorecards: the tests, the challenges and the verdict."""
