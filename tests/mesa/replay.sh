# shellcheck shell=bash disable=SC2154
# For tests that replay a trace on the system's Mesa. Source script.sh first.
export MESA_SHADER_CACHE_DISABLE=true LIBGL_ALWAYS_SOFTWARE=1

# replay WORKLOAD LAUNCHER...
replay() {
   local trace
   trace=$("$root/scripts/workload" "$1")
   "$root/scripts/with-display" "${@:2}" glretrace -b "$trace"
}
