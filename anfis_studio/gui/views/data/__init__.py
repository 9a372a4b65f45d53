"""The Data view: the table, the role of each column, and the split."""
