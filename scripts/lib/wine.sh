# shellcheck shell=bash
# Source this in a script that runs Wine.

# use_wine WINE_FOLDER PREFIX: makes the prefix's folder, and sets the environment.
use_wine() {
   mkdir "$2"
   export WINEPREFIX=$2 WINESERVER=$1/usr/lib/wine/wineserver64 WINEDEBUG=${WINEDEBUG--all}
   # No offers to download Mono and Gecko, no entries in the user's menus, no debugger on a crash.
   export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
   # Debian's Wine makes a folder there for the server's socket, and leaves it behind.
   export TMPDIR=$2
   unset WINEARCH WINELOADER WINEDLLPATH
}

# Ends the server of $WINEPREFIX, which ends its helper processes.
stop_wine() {
   "$WINESERVER" --kill || true
   "$WINESERVER" --wait
}
