"""Keeping a running shop well: alerts, the backlog, and the doctor."""
