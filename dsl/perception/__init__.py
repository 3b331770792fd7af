"""What there is to see in a grid: objects, panels, symmetries. Colour 0 is the background."""
