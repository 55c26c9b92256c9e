"""Bounds on what one page or host may cost. Each is far above what real sites need."""

MAX_URL_LENGTH = 16_384
MAX_TAGS = 1_000_000  # opening and closing tags both count
MAX_PARSE_SECONDS = 3.0  # of CPU; misnested markup can be quadratic well below MAX_TAGS
MAX_LINKS = 250_000  # distinct hrefs on one page
MAX_LINK_CHARACTERS = 32_000_000  # URLs and anchor texts of one page together
MAX_REDIRECTS = 20
MAX_ROBOTS_BYTES = 500 * 1024  # RFC 9309, section 2.5
MAX_PAUSE_SECONDS = 60.0  # the longest Crawl-delay or Retry-After
MAX_THROTTLED_SECONDS = 300.0  # how long a host may answer nothing but "slow down"
MAX_ATTEMPTS = 100  # for one URL, whatever middleware asks
MAX_SITEMAP_BYTES = 64 * 1024 * 1024  # after decompression; the protocol allows 50 MiB
MAX_SITEMAP_NESTING = 5  # indexes within each other
MAX_SITEMAP_URLS = 5_000_000  # in one crawl, after which no further sitemap is read
