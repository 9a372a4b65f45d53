"""ANFIS Studio: design, train and export fuzzy inference systems."""

__version__ = "0.1.0"
