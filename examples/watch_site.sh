#!/bin/sh
# Say what has changed on a site since the last run, and fail if that broke links or cut pages off.
# usage: watch_site.sh URL_OR_FOLDER
set -eu

if [ ! -f latest.db ]; then
    exec graph-crawler crawl "$1" -o latest.db
fi
graph-crawler crawl "$1" -o next.db --overwrite --since latest.db >/dev/null
mv latest.db previous.db
mv next.db latest.db
graph-crawler diff previous.db latest.db --fail-on broken,cut-off
