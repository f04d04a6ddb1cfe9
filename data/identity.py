"""How a feature source, a target or a caller tells the ledger what it is."""

# It holds what can change a call, and nothing that only names or describes.
Identity = dict[str, bool | int | float | str]
