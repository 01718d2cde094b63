"""The second paper's networks, which read and write in pieces of words."""
