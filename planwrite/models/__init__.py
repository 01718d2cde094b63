"""Next-token scores from a language model."""
