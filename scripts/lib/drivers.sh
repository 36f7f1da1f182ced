# shellcheck shell=bash disable=SC2034
# Source this in a script that runs a loader on a chosen driver.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
workload=$scripts/workload

# Where Debian's Mesa is, for which processor, and how the names of workloads for it end.
system=
cpu=$(uname -m)
suffix=

# A hit in the disk cache would skip the compiler. Mesa renamed the variable in 22.1.
export MESA_SHADER_CACHE_DISABLE=true MESA_GLSL_CACHE_DISABLE=true

# prepend VARIABLE PATH
prepend() {
   export "$1=$2${!1:+:${!1}}"
}

# split_arguments [LOADER_OPTION]... [-- LAUNCHER...]: adds to `options`, and sets `launcher`.
split_arguments() {
   while [ $# -gt 0 ] && [ "$1" != -- ]; do
      options+=("$1")
      shift
   done
   launcher=("${@:2}")
}

# find_shaders SET_OR_PATH shaders|spirv: prints the path.
find_shaders() {
   case $1 in
   piglit | small | heavy | large | control-flow | ray) "$workload" "$1-$2" ;;
   *) echo "$1" ;;
   esac
}

# Makes Debian's 32-bit Mesa the one that programs find. 64-bit programs pass over its libraries.
use_i386() {
   system=$("$workload" debian-i386)
   cpu=i686
   suffix=-i386
   prepend LD_LIBRARY_PATH "$system/usr/lib/i386-linux-gnu:$system/lib/i386-linux-gnu"
   export LIBGL_DRIVERS_PATH=$system/usr/lib/i386-linux-gnu/dri
}

# use_vulkan_driver radv|lavapipe|lavapipe-VERSION[-stripped]: Vulkan then finds no other.
use_vulkan_driver() {
   local prefix=$system/usr manifest=lvp
   case $1 in
   radv)
      manifest=radeon
      # In 22.3, pipeline libraries and ray tracing are off by default.
      export RADV_FORCE_FAMILY=navi21 RADV_PERFTEST=${RADV_PERFTEST-gpl,rt}
      ;;
   lavapipe-*)
      prefix=$("$workload" "$1")
      prepend LD_LIBRARY_PATH "$prefix/overrides"
      ;;
   esac
   VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/${manifest}_icd.$cpu.json
   unset VK_DRIVER_FILES VK_ADD_DRIVER_FILES
   # Mesa's layer for choosing among GPUs would look for a display, and complain.
   export VK_ICD_FILENAMES NODEVICE_SELECT=1
}
