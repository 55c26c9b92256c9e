"""The ways in: Python and the command line."""

from graph_crawler.domain.lazy import exports

__getattr__, __dir__, __all__ = exports(__name__, __file__)
