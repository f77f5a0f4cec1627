"""Copies the shapes and text of pygal's tree, turning its classes into SVG attributes."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

DASHES = ("none", "7 4", "2 3", "9 3 2 3")
LINK = "{http://www.w3.org/1999/xlink}href"
DROPPED = {"class", "id", "style", LINK}


@dataclass(frozen=True)
class Painter:
    colours: list[str]
    links: bool
    pale_bars: bool

    def copy(self, source: Element, parent: Element, inherited: frozenset[str]) -> None:
        tag = source.tag.rpartition("}")[2]
        own = frozenset(source.get("class", "").split())
        classes = inherited | own
        # Guides are drawn across the values only.
        along = {"vertical", "x"} <= classes or {"horizontal", "y"} <= classes
        needless = (along and "guide" in own) or (tag == "title" and "axis" in classes)
        if tag == "desc" or needless or own & {"background", "tooltip-overlay"}:
            return
        kept = {key: value for key, value in source.items() if key not in DROPPED}
        if tag == "a" and self.links:
            kept["href"] = source.attrib[LINK]
        elif tag == "a":
            tag = "g"
        node = SubElement(parent, tag, kept | self._look(tag, classes, "transform" in kept))
        node.text = source.text
        for child in source:
            self.copy(child, node, classes)

    def _look(self, tag: str, classes: frozenset[str], rotated: bool) -> dict[str, str]:
        if tag == "text":
            if "axis" not in classes:
                return {"text-anchor": "middle"}
            anchor = "end" if "y" in classes else "start" if rotated else "middle"
            return {"text-anchor": anchor, "font-size": "11", "fill-opacity": ".75"}
        if tag == "path" and "axis" in classes:
            opacity = ".12" if "guide" in classes else ".4"
            return {"stroke": "currentColor", "stroke-opacity": opacity, "fill": "none"}
        if tag == "path" and "ci" in classes:
            return {"stroke": "currentColor", "stroke-opacity": ".8", "fill": "none"}
        number = next((int(name[6:]) for name in classes if name.startswith("color-")), None)
        if number is None or tag not in ("path", "rect", "circle"):
            return {}
        colour = self.colours[number]
        if tag != "path":
            return {"fill": colour} | (
                {"fill-opacity": ".6"} if self.pale_bars and tag == "rect" else {}
            )
        dashes = DASHES[number % len(DASHES)]
        return {"stroke": colour, "stroke-width": "2", "stroke-dasharray": dashes, "fill": "none"}
