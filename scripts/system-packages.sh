#!/bin/sh
# Installs the system packages that are missing, or prints the command if it may not.
# Usage: system-packages.sh [--tests | --venv | --deployment]
set -eu

# On Ubuntu, chromium-browser can be a stub that only tells you to install a snap.
has_browser() {
    for browser in chromium chromium-browser google-chrome; do
        "$browser" --version >/dev/null 2>&1 && return 0
    done
    return 1
}

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

is_offered() {
    apt-cache show "$1" 2>/dev/null | grep -q '^Version:'
}

is_ubuntu() {
    grep -qs '^ID.*ubuntu' "${OS_RELEASE:-/etc/os-release}"
}

# install "NEEDED..." "OPTIONAL...": the optional ones come along only where apt has them.
install() {
    if ! command -v apt-get >/dev/null; then
        echo "Without apt, install these or their like yourself: $1" >&2
        return 0
    fi
    missing=""
    for package in $1; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    if [ "$(id -u)" = 0 ]; then
        as_root=""
    elif sudo -n true 2>/dev/null; then
        as_root="sudo -n"
    else
        echo "Some system packages are missing. Install them, then run make again:" >&2
        echo "    sudo apt-get update && sudo apt-get install -y$missing" >&2
        exit 1
    fi
    $as_root apt-get update -qq
    for package in $2; do
        if is_offered "$package"; then missing="$missing $package"; fi
    done
    echo "Installing$missing"
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

for_the_pdf="libpango-1.0-0 libpangoft2-1.0-0 fonts-noto-core fonts-noto-cjk"
# WeasyPrint works without this, and Ubuntu 22.04 and Debian 11 do not have it.
optional="libharfbuzz-subset0"

case "${1:-}" in
--venv) install python3-venv "" ;;
--tests)
    wanted=$for_the_pdf
    command -v git >/dev/null || wanted="$wanted git"
    has_browser || is_ubuntu || wanted="$wanted chromium"
    install "$wanted" "$optional"
    # Ubuntu has Chromium only as a snap, so there the tests use Playwright's own build.
    has_browser || .venv/bin/playwright install --with-deps chromium
    ;;
--deployment)
    # Nothing is installed here, since Debian's nginx package starts a server on port 80.
    PATH="$PATH:/usr/sbin"
    if ! { command -v nginx && command -v openssl &&
        { command -v firefox-esr || command -v firefox; }; } >/dev/null; then
        echo "These tests need nginx, Firefox and OpenSSL. On Debian, install them with:" >&2
        echo "    sudo apt-get install -y nginx firefox-esr openssl" >&2
        exit 1
    fi
    ;;
*) install "$for_the_pdf" "$optional" ;;
esac
