import os
from typing import Any

from graph_crawler.application.services.targets import FOLDER_URL
from graph_crawler.domain.lazy import default
from graph_crawler.domain.paths import typed_path
from graph_crawler.domain.value_objects.request import Request
from graph_crawler.infrastructure.transport.folder import Folder


def folder_named(target: object) -> Folder | None:
    only = target[0] if isinstance(target, list | tuple) and len(target) == 1 else target
    is_folder = only and isinstance(only, str | os.PathLike) and os.path.isdir(typed_path(only))  # noqa: PTH112
    return Folder(typed_path(only), FOLDER_URL) if is_folder else None


def declared_base(target: object) -> dict[str, Any]:
    """The `base_url` option for a folder whose home page gives its public address as canonical."""
    folder = folder_named(target)
    home = folder and folder.read(FOLDER_URL, Request())
    if not (home and home.ok):
        return {}
    address = default("document")(FOLDER_URL, home).metadata().get("canonical", "").removesuffix("index.html")
    is_public = address.startswith(("http://", "https://")) and not address.startswith(FOLDER_URL)
    return {"base_url": address} if is_public and address.endswith("/") and "?" not in address else {}
