"""The study file: its keys, how it is loaded, and what it means to the models."""
