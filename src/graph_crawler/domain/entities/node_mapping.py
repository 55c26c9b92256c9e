"""Between a position in the table and the Node that a user sees."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from graph_crawler.domain.dto.values import detached
from graph_crawler.domain.entities.node_table import NO_DEPTH, NodeTable
from graph_crawler.domain.errors import ConfigError
from graph_crawler.domain.interfaces.shelf import IShelf, Ticket
from graph_crawler.domain.lazy import default
from graph_crawler.domain.value_objects.outcome import NOT_WANTED, Outcome
from graph_crawler.domain.value_objects.page import Page, decode_text, encode_text

if TYPE_CHECKING:
    from pydantic import BaseModel

    from graph_crawler.domain.entities.node import Node

Model = TypeVar("Model", bound="BaseModel")

SHARED_FIELDS = (  # by Node and Page
    *("content_type", "metadata", "user_data", "content_hash", "can_create_edges", "priority"),
    *("fetched_at", "response_time", "size", "etag", "last_modified", "plugin_errors"),
)


class ShelvedText:
    """Stands for a node's text, so that making a Node does not read it. It copies and pickles as the text."""

    __slots__ = ("shelf", "ticket")

    def __init__(self, shelf: IShelf, ticket: Ticket) -> None:
        self.shelf = shelf
        self.ticket = ticket

    def __str__(self) -> str:
        return decode_text(self.shelf.get(self.ticket))

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def node_fields(table: NodeTable, index: int, page: Page) -> dict[str, Any]:
    """The values of Node's own fields, in their declared order."""
    outcome, ticket = table.outcomes[index], table.text_ticket(index)
    return {
        "url": table.urls[index],
        "depth": table.depth(index),
        "outcome": outcome,
        "reason": table.reasons[index],
        "status_code": table.statuses[index] or None,
        "content_type": page.content_type,
        "metadata": page.metadata,
        "user_data": page.user_data,
        "content_hash": page.content_hash,
        "should_scan": outcome not in NOT_WANTED if page.should_scan is None else page.should_scan,
        "can_create_edges": page.can_create_edges,
        "priority": page.priority,
        "fetched_at": page.fetched_at,
        "response_time": page.response_time,
        "size": page.size,
        "etag": page.etag,
        "last_modified": page.last_modified,
        "plugin_errors": page.plugin_errors,
        "stored_text": None if ticket is None else ShelvedText(table.shelf, ticket),
    }


def make_node(table: NodeTable, index: int, dependencies: Mapping[str, Any]) -> Node:
    page = table.page(index)
    fields = node_fields(table, index, page)
    base: type[Node] = default("node_class")
    node_class: type[Node] = dependencies.get("node_class") or base
    if node_class is not base:
        return rebuilt(node_class, page.extra | fields, dict(dependencies))
    fields["plugin_manager"] = dependencies.get("plugin_manager")
    fields["tree_parser"] = dependencies.get("tree_parser")
    fields["hash_strategy"] = dependencies.get("hash_strategy")
    return trusted_model(base, fields, page.extra)


def rebuilt(model: type[Model], fields: dict[str, Any], context: dict[str, Any]) -> Model:
    """Validation gives a subclass's fields their types back. A value that it refuses is kept as it was set."""
    try:
        return model.model_validate(fields, context=context, by_name=True)
    except ValueError:
        return model.model_construct(**fields)


def trusted_model(model: type[Model], fields: dict[str, Any], extra: dict[str, Any]) -> Model:
    """Build a pydantic model as `model_construct` does, in a fifth of the time: our own data needs no validation."""
    instance = model.__new__(model)
    _set = object.__setattr__
    _set(instance, "__dict__", fields)
    _set(instance, "__pydantic_extra__", extra)
    _set(instance, "__pydantic_fields_set__", set(fields) if extra else _all_fields(model))
    _set(instance, "__pydantic_private__", None)
    return instance


@cache
def _all_fields(model: type[BaseModel]) -> set[str]:
    """Shared between instances, as setting a field adds nothing to it. A set each would double their size."""
    return set(model.model_fields)


def refresh_node(node: Node, table: NodeTable, index: int) -> None:
    """Bring a Node that a user already holds up to date."""
    page = table.page(index)
    set_extra_fields(node, page.extra)
    vars(node).update(node_fields(table, index, page))


def refresh_columns(node: Node, table: NodeTable, index: int) -> None:
    """Like `refresh_node`, but edits to the rest of the node stay."""
    fields = node_fields(table, index, table.page(index))
    vars(node).update({name: fields[name] for name in ("depth", "outcome", "reason", "status_code", "should_scan")})


def set_extra_fields(node: Node, extra: dict[str, Any]) -> None:
    if extra and extra != extra_fields(node, "node_class"):
        typed = rebuilt(type(node), extra | {"url": node.url}, {})
        for name in extra:
            setattr(node, name, getattr(typed, name))


def extra_fields(model: BaseModel, base: str) -> dict[str, Any]:
    """What a node or edge holds beyond the fields of its base class."""
    base_class = default(base)
    if type(model) is base_class and not model.model_extra:
        return {}
    declared = type(model).model_fields
    own = (name for name, _ in model if name not in base_class.model_fields)
    return {name: _as_data(getattr(model, name)) for name in own if name not in declared or not declared[name].exclude}


def _as_data(value: Any) -> Any:
    """Not `model_dump`, whose serialisers may give what validation cannot read back."""
    if hasattr(type(value), "model_fields"):
        return _as_data(value.root if hasattr(value, "root") else dict(value))
    if type(value) is dict:
        return {key: _as_data(item) for key, item in value.items()}
    return type(value)(map(_as_data, value)) if type(value) in (list, tuple) else detached(value)


def store_node(node: Node, table: NodeTable, index: int) -> bool:
    """Write a Node into the table, and tell whether that changed anything."""
    outcome = Outcome(node.outcome)
    depth = NO_DEPTH if node.depth is None else node.depth
    stored = table.page(index)
    shared = {name: getattr(node, name) for name in SHARED_FIELDS}
    page = msgspec.structs.replace(stored, **shared, extra=extra_fields(node, "node_class"))
    if node.should_scan != (outcome not in NOT_WANTED if stored.should_scan is None else stored.should_scan):
        page.should_scan = node.should_scan
    is_same_page = _surely_equal(page, stored)
    if not is_same_page:
        try:
            msgspec.convert(msgspec.structs.asdict(page), Page)
        except msgspec.ValidationError as error:
            raise ConfigError(f"the node {node.url} holds a value of the wrong type: {error}") from None
    columns = (depth, outcome, node.reason, node.status_code or 0)
    changed = columns != (table.depths[index], table.outcomes[index], table.reasons[index], table.statuses[index])
    table.depths[index], table.outcomes[index], table.reasons[index], table.statuses[index] = columns
    if not is_same_page:
        page.metadata, page.user_data = detached(page.metadata), detached(page.user_data)
        table.set_page(index, page)
        changed = True
    held = node.stored_text
    if not (isinstance(held, ShelvedText) and held.shelf is table.shelf and held.ticket is table.text_ticket(index)):
        text = None if held is None else encode_text(str(held))
        if text != table.text(index):
            table.set_text(index, text)
            changed = True
    return changed


def _surely_equal(first: Page, second: Page) -> bool:
    try:
        return first == second and repr(first.user_data) == repr(second.user_data)  # True == 1
    except ValueError:  # an array in user_data has no single truth value
        return False
