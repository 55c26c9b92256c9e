import sys

from graph_crawler.api.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
