"""A Planner and a Writer over any language model."""
