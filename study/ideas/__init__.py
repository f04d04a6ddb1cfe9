"""A quant's own ideas: the proof that features are causal, and the bench to try them on."""
