"""A customer's data: finding it, exporting it, erasing it, and how long it is kept."""
