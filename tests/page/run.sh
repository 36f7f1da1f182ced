#!/bin/sh
# Runs the page's tests, or reports a skip. $CHROMIUM names a browser that is not on the PATH.
set -eu

skip() {
   echo "skipped: $1"
   exit 77
}

[ -d ../node_modules/playwright-core ] || skip "the build has no HTML report, for want of npm"
CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser)} || skip "no Chromium"
IRMEM_REPORT=$1
IRMEM_SAMPLES=$(dirname "$0")/../report/samples
export CHROMIUM IRMEM_REPORT IRMEM_SAMPLES
exec node test_page.js
