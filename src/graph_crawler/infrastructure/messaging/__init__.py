"""Celery on Redis: what passes between a crawl and its workers."""
