#!/bin/bash
# Tries the wheel, and an installation by a git URL, each in a fresh environment. `make test-python` builds the wheel.
set -euo pipefail
cd "$(dirname "$0")"
root=$(realpath ..)
build=$(cd .. && realpath "${BUILD:-build}")

# fresh NAME PACKAGE...
fresh() {
	"${PYTHON:-python3}" -m venv --clear "$build/python/$1"
	"$build/python/$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

fresh wheel "$build"/dist/libpfm-*.whl ./perfmon -r tests/requirements.txt
tools=$build/python/wheel/bin
"$tools/ruff" format --check . ../packaging
"$tools/ruff" check --config pyproject.toml . ../packaging
"$tools/mypy" --cache-dir "$build/python/mypy"
# Spack cannot be installed with pip, so its names have no types here.
"$tools/mypy" --cache-dir "$build/python/mypy" --config-file= --disallow-untyped-defs --ignore-missing-imports \
	../packaging/spack/packages/libpfm-rs/package.py
(cd "$build/python" && "$tools/python" -m mypy.stubtest --concise libpfm._native)
"$tools/pytest" --quiet

MATURIN_PEP517_ARGS="--profile ${PROFILE:-release}" fresh git "git+file://$root#subdirectory=python"
cd /
"$build/python/git/bin/python" "$root/python/tests/first_use.py"
