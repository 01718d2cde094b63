"""Statistics of pairwise votes."""
