"""The steps from a study's files to a saved run or a validation."""
