"""Generated code. The algorithm is one template, printed in each language."""
