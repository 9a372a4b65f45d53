"""Building and training systems from data."""
