from types import FunctionType

# Those that a crawl may name without running anyone else's code.
BUILT_IN_PLUGINS = ("phones", "emails", "prices", "structured_data", "fields", "markdown", "vectors")


def is_built_in(code: type | FunctionType) -> bool:
    """Whether a class or function is this package's, and so not the user's."""
    return (code.__module__ or "").partition(".")[0] == "graph_crawler"
