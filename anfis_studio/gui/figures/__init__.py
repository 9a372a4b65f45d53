"""Drawing: the same figure goes to the screen, an image, an SVG or a PDF."""
