"""Convert the output of the LaTeX printer to MathML, which browsers render without scripts.

latex2mathml builds the element tree. This module adjusts its spacing to the rules of TeX.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_KEPT_ATTRIBUTES = frozenset(
    ("accent", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant", "maxsize", "minsize")
) | {"movablelimits", "rspace", "scriptlevel", "stretchy", "width", "columnalign"}
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")
_SCRIPTED = frozenset(("msub", "msup", "msubsup", "munder", "mover", "munderover"))
_FUNCTION = re.compile(r"log|exp|(arc)?(sin|cos|tan)h?|cot|sec|csc|lim|(arg.)?(max|min)")
_OPENING, _CLOSING = frozenset("([{⌊⌈¬"), frozenset(")]}⌋⌉|!")
_THIN_SPACE = "0.167em"


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: bool = False) -> str:
    """Convert `latex` to a MathML element. With `display`, fractions and sums have their full size."""
    latex = re.sub(r"\\arg\\(max|min)", "\\\\operatorname{arg\N{THIN SPACE}\\1}", latex)
    root = convert_to_element(latex or "{}", display="block" if display else "inline")
    _apply_tex_spacing(root, in_script=False)
    style = ' displaystyle="true"' if display else ""
    return f"<math{style}>{''.join(map(_serialize_element, root))}</math>"


def _apply_tex_spacing(element: Element, in_script: bool) -> None:
    text = element.text = _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), element.text or "")
    if text == "~":  # from \sim
        element.tag, element.text = "mo", "∼"
    elif element.tag == "mo" and (in_script or text in "/|!" or _FUNCTION.fullmatch(text)):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag == "mi" and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "mtext":
        element.text = text.replace(" ", "\N{NO-BREAK SPACE}")
    elif element.tag == "mn" and element.get("mathvariant") == "bold":
        element.text = text.replace("1", "\N{MATHEMATICAL BOLD DIGIT ONE}")
    for position, child in enumerate(element):
        _apply_tex_spacing(child, in_script or (position > 0 and element.tag in _SCRIPTED))
    if element.tag in _SCRIPTED and "minsize" in element[0].attrib:  # a bracket stretches only within a row
        row = Element("mrow")
        row.append(element[0])
        element[0] = row
    elif element.tag in ("msub", "msubsup") and re.fullmatch("[∑∏]|lim|(arg.)?(max|min)", element[0].text or ""):
        element.tag = "munder" if element.tag == "msub" else "munderover"
        element[0].set("movablelimits", "true")
    elif element.tag == "msup" and element[1].text in ("′", "″", "‴"):  # the glyph is raised already
        element.tag = "mrow"
    elif element.tag == "mrow":
        element[:] = _space_row(list(element))


def _space_row(row: list[Element]) -> list[Element]:
    """Return `row` with a thin space around each function name, and no space around a unary sign."""
    spaced_row = row[:1]
    for previous, item in zip(row, row[1:], strict=False):
        if item.text in ("−", "+") and not _is_operand(previous):
            item.attrib |= {"lspace": "0", "rspace": "0"}
        is_bracketed = item.text == "(" or (len(item) and item[0].get("form") == "prefix")
        if (_is_function(item) and _is_operand(previous)) or (_is_function(previous) and not is_bracketed):
            spaced_row.append(Element("mspace", width=_THIN_SPACE))
        spaced_row.append(item)
    return spaced_row


def _is_function(element: Element) -> bool:
    return bool(_FUNCTION.fullmatch((element[0] if element.tag in _SCRIPTED else element).text or ""))


def _is_operand(element: Element) -> bool:
    if element.tag == "mo":
        return element.text in _CLOSING
    return element.text not in _OPENING and not _is_function(element)


def _serialize_element(element: Element) -> str:
    """Serialize `element` with escaped text, which the serializer of latex2mathml does not escape inside \\text."""
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.attrib.items() if name in _KEPT_ATTRIBUTES
    )
    content = html.escape(element.text or "") + "".join(map(_serialize_element, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"
