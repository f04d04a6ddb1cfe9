"""Where fits run, and the cache in front of them."""
