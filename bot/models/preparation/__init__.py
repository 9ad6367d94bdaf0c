"""Turns checkpoints into int8 ONNX graphs. Runs in a subprocess, so that the server never loads torch."""
