"""`python -m bayes_sym` is `bayes-sym`."""

import sys

from bayes_sym.cli import main

if __name__ == "__main__":
    sys.exit(main())
