"""The number of this release."""

__version__ = "1.1.0"
