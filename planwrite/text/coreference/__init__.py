"""Find the mentions in a story that refer to the same person or place."""
