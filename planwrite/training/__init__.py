"""One training loop, and the papers' presets."""
