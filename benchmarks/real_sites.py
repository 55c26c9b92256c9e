"""Documentation sites that Debian packages, served by nginx. It needs nginx-light and libnginx-mod-http-echo."""

import getpass
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import Server

DOWNLOADS = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "graph-crawler-benchmarks"

# A package, and a pattern for the folder of its index page.
PACKAGES = {
    "java": ("openjdk-17-doc", "openjdk-17-jre-headless/api"),
    "python": ("python3.11-doc", "python3.11/html"),
    "postgres": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "django": ("python-django-doc", "python-django-doc/html"),
    "sqlite": ("sqlite3-doc", "sqlite3"),
    "attrs": ("python-attr-doc", "python-attr-doc/html"),
    "cargo": ("cargo-doc", "cargo/doc"),
    "eigen": ("libeigen3-doc", "libeigen3-dev/html"),
    "flask": ("python-flask-doc", "python-flask-doc/html"),
    "markdown": ("python-markdown-doc", "python-markdown-doc/docs"),
    "mkdocs": ("mkdocs-doc", "mkdocs/html"),
    "node": ("nodejs-doc", "nodejs/api"),
    "pandas": ("python-pandas-doc", "python-pandas-doc/html"),
    "pytest": ("python-pytest-doc", "python-pytest-doc/html"),
    "scrapy": ("python-scrapy-doc", "python-scrapy-doc/html"),
}


def site_folder(name):
    package, inside = PACKAGES[name]
    home = DOWNLOADS / package
    if not (home / "usr").exists():
        home.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=home, check=True, capture_output=True)
        subprocess.run(["dpkg-deb", "--extract", next(home.glob("*.deb")), home], check=True)
    return home / "usr/share/doc" / inside


class Nginx(Server):
    stop_signal = 15

    def __init__(self, root, delay_seconds=0.0, listen="", more=""):
        super().__init__()
        delay = (
            f"location / {{ echo_sleep {delay_seconds}; echo_exec @now; }} location @now {{ }}" if delay_seconds else ""
        )
        (self.folder / "conf").write_text(
            f"load_module modules/ngx_http_echo_module.so; daemon off; pid {self.folder}/pid; error_log /dev/null;"
            f"user {getpass.getuser()}; events {{ worker_connections 2048; }}"
            "http { include /etc/nginx/mime.types; access_log off; sendfile on; tcp_nopush on;"
            "  keepalive_requests 9999999; "
            f"  server {{ listen 127.0.0.1:{self.port} {listen}; root {root}; {delay} {more} }} }}"
        )
        self.command = ["nginx", "-c", self.folder / "conf"]


@contextmanager
def served(name, delay_seconds=0.0):
    with Nginx(site_folder(name), delay_seconds) as nginx:
        yield f"http://127.0.0.1:{nginx.port}/index.html"
