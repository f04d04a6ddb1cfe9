"""From a plan to a saved run or a validation."""
