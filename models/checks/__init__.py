"""The checks that every run makes. Each has a stable code and says what it cannot see."""
