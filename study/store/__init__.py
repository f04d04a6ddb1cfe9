"""The format of a saved run, and reading and writing one."""
