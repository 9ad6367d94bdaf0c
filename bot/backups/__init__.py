"""Backups: one file that holds a whole shop, from either database and for either."""
