"""What a crawl is made of. Nothing here does I/O or imports another layer."""
