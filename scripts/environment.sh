#!/bin/sh
# Makes .venv afresh, with the pinned versions. Usage: environment.sh PYTHON
set -eu
python=$1

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "updown needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.11" >&2
    exit 1
fi
"$python" -c 'import ensurepip' 2>/dev/null || sh scripts/system-packages.sh --venv
"$python" -m venv --clear .venv
.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dask,dev]'
