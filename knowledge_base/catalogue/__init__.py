"""The product knowledge base: importing, storing and finding products."""
