"""A pretrained language model that runs on this machine."""
