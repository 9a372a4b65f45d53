"""The Rules view: the same rules in words, as a table, as a matrix and as text."""
