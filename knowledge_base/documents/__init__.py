"""Files in, passages out: a reader per format, one tree of sections, then passages."""
