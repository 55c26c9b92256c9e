#!/bin/sh
# Turn a documentation site into Markdown, and search it. Add --vectors to search by meaning.
# usage: search_docs.sh URL_OR_FOLDER QUESTION [--vectors]
set -eu
site=$1 question=$2
shift 2

graph-crawler crawl "$site" -o docs.db --overwrite --markdown "$@"
graph-crawler export docs.db markdown --overwrite
graph-crawler export docs.db chunks.jsonl --chunk-size 1500 --overwrite
graph-crawler search docs.db "$question"
