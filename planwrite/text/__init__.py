"""Sentences, word forms and keywords."""
