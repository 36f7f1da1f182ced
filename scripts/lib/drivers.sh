# shellcheck shell=bash
# Source this in a script that runs a loader on a chosen driver.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
workload=$scripts/workload

# A hit in the disk cache would skip the compiler. Mesa renamed the variable in 22.1.
export MESA_SHADER_CACHE_DISABLE=true MESA_GLSL_CACHE_DISABLE=true

# prepend VARIABLE PATH
prepend() {
   export "$1=$2${!1:+:${!1}}"
}

# split_arguments [LOADER_OPTION]... [-- LAUNCHER...]: adds to `options`, and sets `launcher`.
# shellcheck disable=SC2034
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

# use_vulkan_driver radv|lavapipe|lavapipe-VERSION[-stripped]: Vulkan then finds no other.
use_vulkan_driver() {
   local prefix=/usr manifest=lvp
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
   VK_ICD_FILENAMES=$prefix/share/vulkan/icd.d/${manifest}_icd.$(uname -m).json
   unset VK_DRIVER_FILES VK_ADD_DRIVER_FILES
   # Mesa's layer for choosing among GPUs would look for a display, and complain.
   export VK_ICD_FILENAMES NODEVICE_SELECT=1
}
