"""Lends CrawlerConfig's keywords to functions that take `**options`, so that editors complete and check them."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from graph_crawler.application.use_cases.crawling.parts import Targets

P = ParamSpec("P")
R = TypeVar("R")


def function_of(options: Callable[P, Any]) -> Callable[[Callable[..., R]], Callable[Concatenate[Targets, P], R]]:
    return lambda function: function


def method_of(options: Callable[P, Any]) -> Callable[[Callable[..., R]], Callable[Concatenate[Any, Targets, P], R]]:
    return lambda method: method


def constructor_of(options: Callable[P, Any]) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, P], None]]:
    return lambda constructor: constructor
