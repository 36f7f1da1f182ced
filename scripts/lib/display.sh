# shellcheck shell=bash
# Source this in a script that runs X programs.

# need_display "$@": where there is no display, runs the calling script again under Xvfb, which ends
# when the script does. Call it first, with the script's own arguments.
need_display() {
   [ -z "${DISPLAY:-}" ] || return 0
   exec "$(dirname "${BASH_SOURCE[0]}")/../with-display" "$BASH" "$0" "$@"
}
