"""Convert the HTML of a rich text editor to a formula's text."""

import re

from bayes_sym.grading.course.sheet import Response

# A closing tag, a void element or an entity. An inequality such as a<b, c>d matches none of them.
_MARKUP = re.compile(r"</[a-z][\w:]*>|<(?:br|img)\b[^<>]*>|&(?:[a-z]{2,8}\d*|#\d+|#x[\da-f]+);", re.IGNORECASE)
_UNSUPPORTED_ELEMENTS = ["img", "math", "table", "s", "strike", "del", "iframe", "video", "audio", "object", "a", "svg"]
_UNSUPPORTED_STYLE = re.compile("line-through|overline|vertical-align")
_BLOCK_ELEMENTS = ["p", "div", "br", "li", "pre", "h1", "h2", "h3", "h4", "h5", "h6"]


def decode_html_response(cell: str) -> Response:
    """Return the text of `cell`, with equations and scripts as LaTeX.

    A cell with content that has no textual form keeps its markup and gets a warning.
    """
    if not _MARKUP.search(cell):
        return Response(cell)
    from bs4 import BeautifulSoup

    document = BeautifulSoup(f"<div>{cell}</div>", "html.parser")
    for element in document.find_all(class_="hidden-readable"):  # Canvas repeats each equation for screen readers
        element.extract()
    for element in document.find_all("img", attrs={"data-equation-content": True}):
        element.replace_with(f" {element['data-equation-content']} ")
    if unsupported := document.find(_UNSUPPORTED_ELEMENTS) or document.find(style=_UNSUPPORTED_STYLE):
        return Response(cell, warning=f"It contains an HTML <{unsupported.name}> element that cannot be read as text.")
    for text_node in document.find_all(string=re.compile("\n")):
        if not text_node.find_parent("pre") and re.search("</(?:p|div)>|<br", cell, re.IGNORECASE):
            text_node.replace_with(str(text_node).replace("\n", " "))
    for element in reversed(document.find_all(["sup", "sub"])):
        script = element.get_text().strip()
        element.replace_with(f"{'^' if element.name == 'sup' else '_'}{{{script}}}" if script else " ")
    for element in document.find_all(_BLOCK_ELEMENTS):
        element.insert_before("\n")
        element.insert_after("\n")
    lines = (" ".join(line.split()) for line in document.get_text().splitlines())
    return Response("\n".join(filter(None, lines)))
