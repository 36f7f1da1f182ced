# shellcheck shell=bash

# expect_heavy_peak SCRIPT ARGUMENT...: the heavy shader adds at least 30 MB of resident memory to
# the peak of the 60 small ones. The loader's output goes to the file "out".
expect_heavy_peak() {
   local set added_kb
   for set in small heavy; do
      SHADERS=$set "$@" -- time --format %M --output "$set.kb" >out
   done
   added_kb=$(($(<heavy.kb) - $(<small.kb)))
   [ "$added_kb" -ge 30000 ] || fail "the heavy shader adds only $added_kb kB to the peak"
}
