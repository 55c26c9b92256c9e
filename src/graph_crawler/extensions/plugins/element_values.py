"""What an element holds, as the extractors report it."""

from turbohtml import Element, Node, PlainText

from graph_crawler.domain.interfaces.parsing import IDocument

_PLAIN = PlainText(bullet="")


def text_of(node: Node) -> str:
    """What a reader sees, on one line. A <meta> has only its content, and a script is left as it is."""
    if isinstance(node, Element):
        if node.tag == "meta":
            return (node.attr("content") or "").strip()
        if node.tag in ("script", "style", "pre", "textarea"):
            return node.text.strip()
    return " ".join(node.to_text(_PLAIN).split())


def absolute(document: IDocument, href: str) -> str:
    """With its fragment. What leads to no web page, such as `mailto:`, is left as it is."""
    href = href.strip()
    url = document.resolve(href) if href else None
    return url + "".join(href.partition("#")[1:]) if url else href
