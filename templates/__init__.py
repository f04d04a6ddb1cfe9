"""Jinja2 pages and style sheets, shipped as a resource package."""
