"""The Deskhand application."""
