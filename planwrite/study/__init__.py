"""Blind pairwise studies: set-up, assignment, quality control, import and export."""
