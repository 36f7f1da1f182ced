# shellcheck shell=bash disable=SC2034
# Source this in a script that runs a loader on a chosen driver.

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
workload=$scripts/workload

# Where Debian's Mesa is, for which processor, and how the names of workloads for it end.
system=
cpu=$(uname -m)
suffix=

# The command that enters a suite of Debian, and the variables that hold only from there on.
entrance=()
device=()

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

# choose_system DRIVER[-i386|-arm64|-SUITE]: sets `driver`, and prepares for the system that follows it.
choose_system() {
   driver=$1
   case $1 in
   *-i386) use_i386 ;;
   *-arm64)
      system=$("$workload" debian-arm64)
      suffix=-arm64
      entrance=("$scripts/on-arm")
      ;;
   *-trixie | *-forky | *-sid)
      system=$("$workload" "debian-${1##*-}")
      entrance=("$scripts/on-debian" "${1##*-}")
      ;;
   *) return ;;
   esac
   driver=${1%-*}
}

# find_shim KERNEL_DRIVER: prints the path of Mesa's stand-in for that driver, if it is installed.
find_shim() {
   compgen -G "$system/usr/lib/*/lib$1_noop_drm_shim.so"
}

# use_shim KERNEL_DRIVER [VARIABLE=VALUE]...: the variables choose the GPU.
use_shim() {
   local shim
   if ! shim=$(find_shim "$1"); then
      echo "${0##*/}: this Mesa has no drm-shim for $1" >&2
      exit 77
   fi
   device+=("LD_PRELOAD=$shim${LD_PRELOAD:+:$LD_PRELOAD}" "${@:2}")
}

use_fake_i915() {
   local folder
   folder=$("$workload" fake-i915)
   prepend LD_LIBRARY_PATH "$folder"
   # By its bare name, a 64-bit launcher and a 32-bit loader each find a library that they can load.
   if [ -n "$suffix" ]; then
      folder=$("$workload" "fake-i915$suffix")
      prepend LD_LIBRARY_PATH "$folder"
   fi
   prepend LD_PRELOAD libfake-i915.so
}

# use_device DRIVER: gives a hardware driver, for GL or for Vulkan, a GPU that runs nothing.
use_device() {
   unset LIBGL_ALWAYS_SOFTWARE
   case $1 in
   iris | anv) use_fake_i915 ;;
   radeonsi | radv) use_shim amdgpu AMDGPU_GPU_ID=navi21 ;;
   nvk) use_shim nouveau NOUVEAU_CHIPSET=162 ;;
   freedreno | turnip) use_shim freedreno FD_GPU_ID=660 ;;
   asahi | honeykrisp) use_shim asahi ;;
   panfrost) use_shim panfrost PAN_GPU_ID=9093 ;;
   panvk) use_shim panfrost PAN_GPU_ID=7212 PAN_I_WANT_A_BROKEN_VULKAN_DRIVER=1 ;;
   v3d) use_shim v3d ;;
   esac
}

use_radv() {
   # In 22.3, pipeline libraries and ray tracing are off by default.
   export RADV_PERFTEST=${RADV_PERFTEST-gpl,rt}
   # No option turns off the cache of RADV's own shaders, and 22.3 leaks what it reads from there.
   device+=(XDG_CACHE_HOME=/dev/null)
   # Debian 12 has no shims. RADV has a null device of its own until 26.1.
   if find_shim amdgpu >/dev/null; then
      use_device radv
   else
      export RADV_FORCE_FAMILY=navi21
   fi
}

# use_vulkan_driver DRIVER|lavapipe-VERSION[-stripped]: Vulkan then finds no other.
use_vulkan_driver() {
   local prefix=$system/usr manifest
   local -A names=([radv]=radeon [anv]=intel [nvk]=nouveau [turnip]=freedreno [honeykrisp]=asahi
      [panvk]=panfrost)
   case $1 in
   lavapipe) ;;
   lavapipe-*)
      prefix=$("$workload" "$1")
      prepend LD_LIBRARY_PATH "$prefix/overrides"
      ;;
   radv) use_radv ;;
   *) use_device "$1" ;;
   esac
   # From Debian 13 on, the name of a manifest does not have the processor.
   manifest=$prefix/share/vulkan/icd.d/${names[$1]:-lvp}_icd
   [ -e "$manifest.json" ] || manifest+=.$cpu
   unset VK_DRIVER_FILES VK_ADD_DRIVER_FILES
   # Mesa's layer for choosing among GPUs would look for a display, and complain.
   export VK_ICD_FILENAMES=$manifest.json NODEVICE_SELECT=1
}

# launch COMMAND...: becomes the launcher with that command, on the chosen system and device.
launch() {
   exec "${entrance[@]}" env "${device[@]}" "${launcher[@]}" "$@"
}
