from graph_crawler.infrastructure.transport.async_http import AsyncDriver as AsyncDriver
from graph_crawler.infrastructure.transport.auto import AutoDriver as AutoDriver
from graph_crawler.infrastructure.transport.driver import BaseDriver as BaseDriver
from graph_crawler.infrastructure.transport.http import HTTPDriver as HTTPDriver
from graph_crawler.infrastructure.transport.playwright import PlaywrightDriver as PlaywrightDriver
from graph_crawler.infrastructure.transport.stealth_driver import StealthDriver as StealthDriver
