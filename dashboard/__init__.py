"""Dash pages over saved runs. Nothing here fits a model or writes a file."""
