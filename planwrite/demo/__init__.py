"""What a presenter shows: comparisons of systems on one title, and the gallery."""
