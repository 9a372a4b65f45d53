"""The panels of the window. Each talks to the document, never to another panel."""
