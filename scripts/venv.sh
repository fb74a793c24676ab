# Sourced by the other scripts. Installs the checkout into .venv, unless that is already done.
install_into_venv() {
  local python=${PYTHON:-python3}
  local receipt=".venv/installed-$(printf %s "$1" | cksum | cut -d' ' -f1)"
  if cmp -s pyproject.toml "$receipt"; then
    return
  fi
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "testgen needs Python 3.11 or later. Install it, or name it with PYTHON=..." >&2
    exit 3
  fi
  echo "Installing $1 into .venv"
  [ -x .venv/bin/pip ] || "$python" -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --editable "$@"
  cp pyproject.toml "$receipt"
}
