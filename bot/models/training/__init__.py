"""Makes the weights that ship in the package. Never imported to serve."""
