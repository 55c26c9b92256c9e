"""A digest of everything that decides what a scan makes of a page's HTML."""

import hashlib
import pickle
import sys
from types import CellType, CodeType, FunctionType, MethodType, ModuleType

from graph_crawler.domain.built_in import is_built_in
from graph_crawler.domain.version import __version__

_MAX_DEPTH = 12


def scan_fingerprint(*parts: object) -> str:
    """Equal only if the parts have the same code and settings. When in doubt it differs, and pages are refetched."""
    return hashlib.sha256(ascii([__version__, _describe(parts, set(), 0)]).encode()).hexdigest()[:32]


def _describe(value: object, seen: set[int], depth: int) -> object:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if id(value) in seen and isinstance(value, type | FunctionType):
        return value.__qualname__
    if depth > _MAX_DEPTH:
        return id(value)
    seen.add(id(value))

    def each(*values: object) -> list[object]:
        return [_describe(item, seen, depth + 1) for item in values]

    match value:
        case list() | tuple():
            return each(*value)
        case set() | frozenset():
            return sorted(map(ascii, each(*value)))
        case dict():
            return each(*value.keys(), *value.values())
        case ModuleType():
            return value.__name__, str(getattr(value, "__version__", ""))
        case type() | FunctionType() if _is_library(value):
            return value.__module__, value.__qualname__
        case type():
            members = {name: member for name, member in vars(value).items() if not name.startswith(_BOOKKEEPING)}
            fields = getattr(value, "model_fields", None)
            return value.__qualname__, each(value.__bases__, members, fields and repr(fields))
        case FunctionType():
            names = _names(value.__code__)
            used = {name: value.__globals__[name] for name in names if name in value.__globals__}
            for module in [item for item in used.values() if isinstance(item, ModuleType) and _is_own(item)]:
                used |= {f"{module.__name__}.{name}": vars(module)[name] for name in names if name in vars(module)}
            cells = list(map(_contents, value.__closure__ or ()))
            return each(value.__code__, value.__defaults__, value.__kwdefaults__, cells, used)
        case CodeType():
            return value.co_code, value.co_names, each(*value.co_consts)
        case property():
            return each(value.fget)
        case MethodType():
            return each(value.__func__, value.__self__)
        case staticmethod() | classmethod():
            return each(value.__func__)
    if hasattr(value, "__dict__") and (is_built_in(type(value)) or not _is_library(type(value))):
        return each(type(value), vars(value))
    try:
        return hashlib.sha256(pickle.dumps(value)).digest()
    except Exception:
        return repr(value)  # with its address, so that it differs


def _contents(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # a variable that is assigned later
        return None


def _is_own(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    return package not in sys.stdlib_module_names and "site-packages" not in str(getattr(module, "__file__", ""))


_BOOKKEEPING = ("_abc_", "__dict__", "__weakref__", "__pydantic", "__signature__", "__firstlineno__", "__annotat")


def _names(code: CodeType) -> list[str]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return [*code.co_names, *inner]


def _is_library(value: type | FunctionType) -> bool:
    """Ours, Python's, or a parser's or pydantic's: code that the user does not edit."""
    package = (value.__module__ or "").partition(".")[0]
    return is_built_in(value) or package in ("pydantic", "bs4", "lxml") or package in sys.stdlib_module_names
