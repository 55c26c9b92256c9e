import re

from graph_crawler.domain.entities.node_table import NodeTable

_LONGEST_TEXT = 10_000  # bytes; an article about the error is longer
_PARTS = re.compile(r"\s[-|–—·•»:]\s|[:!.]\s")
_NOT_FOUND = re.compile(
    r"(?:(?:oops|sorry|error|fehler|erreur|помилка|ошибка|http|404)\W*)*(?:404|"
    r"(?:(?:the|this|that) )?(?:(?:page|file|content|product|article) )?(?:was |is |could |can)?not (?:be )?found"
    r"|(?:(?:the|this|that) )?page (?:does not|doesn.t) exist|(?:this )?page (?:is )?no longer (?:exists|available)"
    r"|nothing (?:was )?found|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|сторінк[ау] не знайден[ао]|страница не найдена)\W*(?:404\W*)?",
    re.IGNORECASE,
).fullmatch
_HINT = re.compile(r"404|found|exist|longer|gefunden|trouv|encontrada|знайден|найдена").search


def says_not_found(title: str, h1: str, table: NodeTable, page: int) -> bool:
    """Whether a short page's title or heading, or one part of either, says that and no more."""
    if not _HINT(f"{title} {h1}".lower()) or len(table.text(page) or b"") > _LONGEST_TEXT:
        return False
    parts = _PARTS.split(title)
    return bool(_NOT_FOUND(parts[0]) or _NOT_FOUND(parts[-1]) or _NOT_FOUND(h1))
