#!/bin/sh
# Installs the system packages that are missing, or prints the command if it may not.
# Usage: system-packages.sh [--tests | --venv]
set -eu

if ! command -v apt-get >/dev/null; then
    echo "Without apt, install Pango and the Noto fonts yourself: see the README." >&2
    exit 0
fi

wanted="libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core fonts-noto-cjk"
case "${1:-}" in
--venv) wanted="python3-venv" ;;
--tests)
    command -v git >/dev/null || wanted="$wanted git"
    command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
        command -v google-chrome >/dev/null || wanted="$wanted chromium"
    ;;
esac

missing=""
for package in $wanted; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" = 0 ]; then
    as_root=""
elif sudo -n true 2>/dev/null; then
    as_root="sudo -n"
else
    echo "Some system packages are missing. Install them, then run make again:" >&2
    echo "    sudo apt-get update && sudo apt-get install -y$missing" >&2
    exit 1
fi
echo "Installing$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
