#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

make_environment() {
    for python in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$python" -m venv --clear "$root/venv" >/dev/null 2>&1; then
            return 0
        fi
    done
    return 1
}

if ! make_environment; then
    # Ubuntu 22.04 comes with Python 3.10, and offers 3.11. Later releases need only their own venv module.
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y python3.11 python3.11-venv || apt-get install -y python3 python3-venv
    make_environment || {
        echo "bayes-sym needs Python 3.11 or later: choose Ubuntu 22.04 or later as the base image" >&2
        exit 1
    }
fi

"$root/venv/bin/python" -m pip install --quiet --no-cache-dir "$root"/source/bayes_sym-*.whl
"$root/venv/bin/bayes-sym" --version
