"""HTML: whole pages, and the pieces of it that other formats hold."""
