"""How much there is to read in an element."""

from collections import defaultdict
from collections.abc import Container

from turbohtml import Element, Node, Text

Weights = dict[Node, float]

_SENTENCE = 40  # characters; a shorter run of text may be a label
_IN_LINK = 0.1
_IN_SUSPECT = 0.2


def size_of(element: Element) -> int:
    return len("".join(element.text.split()))


def linked_size_of(element: Element) -> int:
    return sum(size_of(link) for link in element.iter_elements("a", include_self=True) if link.attr("href"))


def weigh_prose(root: Element, suspects: Container[Node]) -> Weights:
    """The characters of running text under each element that has any. Links and suspects pass up only a part."""
    level: Weights = defaultdict(float)
    for node in root.descendants:
        if type(node) is Text and len(text := node.data) > _SENTENCE and (size := len(text.strip())) > _SENTENCE:
            level[node.parent or root] += size
    weights: Weights = defaultdict(float)
    while level:  # a level at a time, so that paths merge and few are walked twice
        above: Weights = defaultdict(float)
        for each, weight in level.items():
            if each in suspects:
                weight *= _IN_SUSPECT
            elif isinstance(each, Element) and each.tag == "a" and each.attr("href"):
                weight *= _IN_LINK
            weights[each] += weight
            if each != root:
                above[each.parent or root] += weight
        level = above
    return dict(weights)


def heaviest_path(root: Element, weights: Weights) -> list[Element]:
    """Down from the root, for as long as one child holds most of the prose."""
    path = [root]
    while children := [child for child in path[-1] if child in weights and isinstance(child, Element)]:
        child = max(children, key=weights.__getitem__)
        if weights[child] * 2 < sum(map(weights.__getitem__, children)):
            break
        path.append(child)
    return path


def share_of(child: Element, parent: Element, weights: Weights) -> float:
    """Of the prose that the parent still holds."""
    whole = sum(weights.get(node, 0) or _loose_prose(node) for node in parent)
    return weights.get(child, 0) / whole if whole else 0


def _loose_prose(node: Node) -> int:
    size = len(node.data.strip()) if isinstance(node, Text) else 0
    return size if size > _SENTENCE else 0
