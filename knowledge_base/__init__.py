"""What the shop knows: its documents, and search over them."""
