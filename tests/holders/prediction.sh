#!/usr/bin/env bash
# Deleting all objects of a kind lowers the heap by what they were said to hold alone.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/holders/lib.sh
. "$root/tests/holders/lib.sh"

# expect_predictions KIND...: each names the snapshot before that kind is deleted.
expect_predictions() {
   local kind said fell noise=256 # a driver's thread may still be freeing a small record
   for kind; do
      said=$(irmem-report --format json --snapshot "$kind" profile |
         jq -e --arg kind "$kind" '.holders[] | select(.holder == $kind).bytes')
      fell=$(query profile "[snapshots[] | select(.label)] | (map(.label) | index(\"$kind\")) as \$at
         | .[\$at].heap_bytes - .[\$at + 1].heap_bytes")
      ((fell > 0 && said >= fell * 9 / 10 - noise && said <= fell * 11 / 10 + noise)) ||
         fail "$kind was to free $said bytes, and freed $fell"
   done
}

expect_llvmpipe() {
   gl_scene profile "$1" deleting
   expect_predictions shader program texture buffer
   expect_report '[holder("shader", "program", "texture", "buffer") | [.count, .made_in]]' \
      '[[48,"compile"],[25,"link_shaders"],[40,"make_texture"],[40,"make_buffer"]]' --snapshot shader profile
   expect_report '(.holders | map(.bytes) | add) == .snapshot.heap_bytes' true --snapshot shader profile
}

# iris keeps the record of each freed buffer object in its cache, and the pixels are not on the heap.
expect_iris() {
   gl_scene profile "$1" deleting
   expect_predictions shader program
}

expect_vulkan() {
   KEEP_CACHE=${2:-} vulkan_scene profile "$1" holders-vulkan deleting
   expect_predictions VkShaderModule VkPipeline VkPipelineCache VkCommandPool VkDescriptorPool
}

test_llvmpipe() {
   expect_llvmpipe llvmpipe
}

test_llvmpipe_on_sid() {
   expect_llvmpipe llvmpipe-sid
}

test_iris() {
   expect_iris iris
}

test_iris_on_sid() {
   expect_iris iris-sid
}

test_radv() {
   expect_vulkan radv with-cache
}

test_radv_on_sid() {
   expect_vulkan radv-sid
   expect_report 'holder("VkPipeline and VkPipelineCache").bytes > 0' true --snapshot VkPipeline profile
}

test_lavapipe() {
   expect_vulkan lavapipe
}

test_lavapipe_on_sid() {
   expect_vulkan lavapipe-sid
}

run_test "$@"
