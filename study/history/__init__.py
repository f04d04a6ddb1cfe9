"""How a run continues the earlier runs of its study."""
