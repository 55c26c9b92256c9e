from types import FunctionType


def is_built_in(code: type | FunctionType) -> bool:
    """Whether a class or function is this package's, and so not the user's."""
    return (code.__module__ or "").partition(".")[0] == "graph_crawler"
