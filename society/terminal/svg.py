"""The drawing surface that every plot uses."""

from xml.etree.ElementTree import Element, SubElement, tostring

from society.terminal.text import plain

# Okabe and Ito's, which people with any common colour blindness can tell apart.
COLOURS = ("#111111", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GRID_COLOUR = "#dddddd"
# About the width of a character. SVG cannot measure its text.
CHARACTER_WIDTH = 8


class Drawing:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._svg = Element("svg", xmlns="http://www.w3.org/2000/svg", style="font: 13px sans-serif")
        self.add("rect", width="100%", height="100%", fill="white")

    def add(self, tag: str, text: str | None = None, **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        SubElement(self._svg, tag, named).text = text and plain(text)

    def text(self) -> str:
        self._svg.set("viewBox", f"0 0 {self.width} {self.height}")
        return tostring(self._svg, encoding="unicode")
