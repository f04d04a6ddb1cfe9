"""Checking a saved run or a PDF."""
