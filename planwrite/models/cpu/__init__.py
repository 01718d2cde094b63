"""Run a Llama-shaped model on the CPU, with 8-bit weights."""
