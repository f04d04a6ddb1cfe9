"""Every sentence, table and chart that a reader sees, as plain data made from a saved run.

`summary` is page 1 and `sections` are the rest. Nothing here is escaped or laid out: the paper and
the dashboard each render the same parts.
"""
