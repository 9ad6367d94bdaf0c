"""What was said, and what comes next."""
