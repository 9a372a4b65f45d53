"""The optimisers, one family a module."""
