"""What a fuzzy system is and what it computes."""
