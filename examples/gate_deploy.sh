#!/bin/sh
# Fail a deploy on new broken links. The first run accepts those that the site has already.
# usage: gate_deploy.sh FOLDER PUBLIC_URL
set -eu

if [ ! -f audit-baseline.txt ]; then
    graph-crawler audit "$1" --base-url "$2" --baseline audit-baseline.txt --update-baseline
fi
graph-crawler audit "$1" --base-url "$2" --baseline audit-baseline.txt --junit audit.xml
