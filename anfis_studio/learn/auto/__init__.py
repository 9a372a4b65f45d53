"""Auto: grow the rules, average over the good systems met on the way, then share and drop terms."""
