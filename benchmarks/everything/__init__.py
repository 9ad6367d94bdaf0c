"""Times each feature through each interface, in a small shop and in one ten times larger. See docs/speed.md."""
