from graph_crawler.infrastructure.transport.async_http import AsyncDriver as AsyncDriver
from graph_crawler.infrastructure.transport.driver import BaseDriver as BaseDriver
from graph_crawler.infrastructure.transport.http import HTTPDriver as HTTPDriver
