"""Defaults that a program sets once, or for a block."""

from graph_crawler.application.context.dependency_registry import DependencyRegistry
from graph_crawler.application.context.merge_context import MergeContext

__all__ = ["DependencyRegistry", "MergeContext"]
