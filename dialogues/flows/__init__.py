"""Flows: forms and troubleshooting trees in YAML, and the engine that runs them. See docs/flows.md."""
