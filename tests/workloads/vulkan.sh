#!/usr/bin/env bash
# The pipeline loader on each Vulkan driver, without irmem.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/workloads/lib.sh
. "$root/tests/workloads/lib.sh"

export SHADERS=small

# load DRIVER [LOADER_OPTION]... [-- LAUNCHER...]: its output goes to the file "out".
load() {
   "$root/scripts/on-vulkan" "$@" >out
}

# expect_counts MODULES PIPELINES LIBRARIES SHADER_OBJECTS CALLS
expect_counts() {
   expect_equal "the counts" \
      "$(sed -nE 's/^(modules|pipelines|libraries|shader objects|calls): //p' out | xargs)" "$*"
}

# The layer prints what it finds among the loader's output.
load_with_validation() {
   load "$@" --limit 8 --label --teardown -- env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
}

load_validly() {
   load_with_validation "$@"
   expect_no_line out 'Validation (Error|Warning)'
}

# expect_driver DRIVER REGEX
expect_driver() {
   load "$1"
   expect_line out "^driver: $2"
   expect_counts 90 60 0 0 60
   load_validly "$1" --threads 2 --batch 4 --repeat 2 --vary --cache --delete-modules
   expect_counts 24 16 0 0 8
   load_validly "$1" --libraries --inline-spirv --delete-at-once
   expect_counts 0 24 16 0 12
   expect_heavy_peak heavy-spirv on-vulkan "$1"
}

# expect_steady_results DRIVER: leaves the line with the checksum in $checksum.
expect_steady_results() {
   load_validly "$1" --dispatch
   expect_line out '^dispatches: 4$'
   checksum=$(grep '^checksum: ' out)
   load "$1" --limit 8 --dispatch --threads 4 --delete-at-once
   expect_line out "^$checksum$"
   SHADERS=large load "$1" --limit 4 --dispatch
   expect_no_line out "^$checksum$"
}

expect_ray_tracing() {
   SHADERS=ray load_validly "$1" --batch 2
   expect_counts 18 6 0 0 3
}

test_radv() {
   expect_driver radv radv
   expect_ray_tracing radv
}

test_lavapipe() {
   expect_driver lavapipe llvmpipe
   expect_steady_results lavapipe
}

test_newest_lavapipe() {
   expect_driver lavapipe-26.2.3 'llvmpipe, Mesa 26.2.3'
   expect_ray_tracing lavapipe-26.2.3
   expect_steady_results lavapipe-26.2.3
   # Debian's validation layer is older than shader objects.
   load lavapipe-26.2.3-stripped --limit 8 --shader-objects --dispatch --label --teardown
   expect_counts 0 0 0 12 8
   expect_line out "^$checksum$"
}

test_validation_sees_forgotten_pipelines() {
   load_with_validation lavapipe --forget
   expect_equal "the objects left" \
      "$(grep -c '^VUID-vkDestroyDevice-device-00378.*VK_OBJECT_TYPE_PIPELINE;' out)" 8
   expect_line out 'VkPipeline .*\[early-07\]'
}

test_a_missing_extension_is_an_error() {
   capture radv "$root/scripts/on-vulkan" radv --shader-objects
   expect_equal "the status" "$status" 1
   expect_line radv.err 'the device has no VK_EXT_shader_object'
}

test_captures_replay() {
   local driver capture
   for driver in radv lavapipe; do
      capture=$("$root/scripts/workload" "$driver-capture")
      gfxrecon-info "$capture" >out
      expect_line out 'graphics pipelines: 30$'
      expect_line out 'compute pipelines: 31$'
      # Capturing the replay shows what it made.
      REPLAY=$capture load "$driver" -- env VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct \
         GFXRECON_CAPTURE_FILE="$driver.gfxr" GFXRECON_CAPTURE_FILE_TIMESTAMP=false
      gfxrecon-info "$driver.gfxr" >out
      expect_line out 'graphics pipelines: 30$'
      expect_line out 'compute pipelines: 31$'
   done
}

run_test "$@"
