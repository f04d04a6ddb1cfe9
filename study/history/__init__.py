"""The runs of a folder, and what differs between two of them."""
