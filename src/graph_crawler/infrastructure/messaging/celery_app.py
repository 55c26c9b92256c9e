"""The Celery application, and the Redis names that a crawl uses.

A task holds only the name of its batch. The batch, which may carry credentials, waits under a key that soon
expires, and whoever deletes that key owns it: the worker that claims it, or the crawl that takes it back.
Reports are published on the crawl's channel, and are never stored.
"""

from graph_crawler.domain.errors import ConfigError, MissingExtra, WorkersUnavailable, describe
from graph_crawler.domain.urls import without_secrets

try:
    from celery import Celery
    from kombu.exceptions import KombuError
    from redis import RedisError
    from redis.asyncio import BlockingConnectionPool, Redis
except ImportError:
    raise MissingExtra("crawling across machines", "celery") from None

TASK = "graph_crawler.crawl_batch"
QUEUE = "graph_crawler"
BATCH_LIFETIME_SECONDS = 10
HEARTBEAT_SECONDS = 0.5
CONNECT_SECONDS = 3
BROKER_ERRORS = (OSError, RedisError, KombuError)
_NOT_REDIS = "the broker must be a Redis URL, such as redis://localhost:6379/0"


def make_app(broker: str) -> Celery:
    if not broker.startswith(("redis://", "rediss://")):
        raise ConfigError(_NOT_REDIS)
    app = Celery("graph_crawler", broker=broker, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_serializer="json",
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,  # the crawl sends again whatever goes unanswered, so no acks are needed either
        worker_prefetch_multiplier=1,
        worker_redirect_stdouts=False,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": CONNECT_SECONDS, "ack_emulation": False},
    )
    return app


def connect(broker: str) -> Redis:
    timeouts = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": 10}
    try:
        return Redis.from_pool(BlockingConnectionPool.from_url(broker, max_connections=8, **timeouts))
    except ValueError:
        raise ConfigError(_NOT_REDIS) from None


def channel(crawl: str) -> str:
    return f"graph_crawler:{crawl}"


def batch_key(crawl: str, batch: str) -> str:
    return f"graph_crawler:{crawl}:{batch}"


def unreachable(broker: str, error: Exception) -> WorkersUnavailable:
    return WorkersUnavailable(
        f"cannot reach the broker at {without_secrets(broker)} ({describe(error)}): start Redis there"
    )
