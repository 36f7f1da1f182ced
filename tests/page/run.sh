#!/bin/sh
# run.sh use|figures chromium|firefox IRMEM_REPORT IRMEM_RUN: runs those tests of the page, or reports
# a skip. $CHROMIUM or $FIREFOX names a browser that is not on the PATH.
set -eu

skip() {
   echo "skipped: $1"
   exit 77
}

[ -d ../../node_modules/puppeteer-core ] || skip "the build has no HTML report, for want of npm"
if [ "$2" = firefox ]; then
   BROWSER=${FIREFOX:-$(command -v firefox-esr || command -v firefox)} || skip "no Firefox"
else
   BROWSER=${CHROMIUM:-$(command -v chromium || command -v chromium-browser)} || skip "no Chromium"
fi
IRMEM_REPORT=$3
IRMEM_RUN=$4
IRMEM_ROOT=$(dirname "$0")/../..
export BROWSER IRMEM_REPORT IRMEM_RUN IRMEM_ROOT

export IRMEM_CACHE="${IRMEM_CACHE:-$HOME/.cache/irmem}"

# Browsers keep caches and settings in the user's home, whichever profile they are given.
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
node "test_$1.js"
