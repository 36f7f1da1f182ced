#!/usr/bin/env bash
# growth and forgotten-object, each on a fault and on correct programs that look like it.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/holders/lib.sh
. "$root/tests/holders/lib.sh"

expect_no_blame() {
   expect_report '[rule("growth", "forgotten-object").status]' '["clean","clean"]' "$1"
}

# expect_forgotten PROFILE COUNT FUNCTION
expect_forgotten() {
   expect_report 'rule("forgotten-object") | [.count, .fix, (.by_site | map(.stack[0].function) | unique)]' \
      "[$2,\"application\",[\"$3\"]]" "$1"
}

test_programs_that_come_into_use() {
   gl_scene profile llvmpipe warm
   expect_no_blame profile
   expect_report 'holder("program") | [.count, (.states | map(.state)), (.variants | map(.call)), .variants[0].count]' \
      '[24,["used"],["glDrawArrays"],24]' profile
   KEEP_SHADERS=1 gl_scene threaded iris warm threaded
   expect_no_blame threaded
}

test_pipelines_that_come_into_use() {
   vulkan_scene profile lavapipe-sid holders-vulkan warm
   expect_no_blame profile
}

test_textures_and_buffers_that_come_into_use() {
   gl_scene profile llvmpipe streaming
   expect_no_blame profile
   expect_report '[holder("texture", "buffer").count]' '[140,140]' profile
   mesa_glthread=true gl_scene threaded llvmpipe streaming
   expect_no_blame threaded
   expect_report '[holder("texture", "buffer").count]' '[140,140]' threaded
}

test_programs_that_are_replaced() {
   gl_scene profile llvmpipe edit
   expect_forgotten profile 24 link_shaders
   expect_report '[holder("program").states[] | select(.state == "no longer used").bytes]
      == [rule("forgotten-object").bytes]' true profile
   irmem-report profile >report
   expect_line report 'last used in frame 1 of 25'
   expect_line report '^  no longer used +24 '

   KEEP_SHADERS=1 gl_scene threaded iris edit threaded
   expect_forgotten threaded 96 link_shaders
}

test_programs_that_are_warmed_up_on_a_loading_screen() {
   gl_scene kept iris warming
   expect_report 'rule("forgotten-object").status' '"clean"' kept
   DELETE_AT_END=1 gl_scene deleted iris warming threaded
   expect_no_blame deleted
   gl_scene edited iris editing-ends
   expect_forgotten edited 24 link_shaders
}

test_pipelines_that_are_replaced() {
   vulkan_scene profile lavapipe-sid holders-vulkan edit
   expect_forgotten profile 24 make_compute
}

test_programs_that_are_loaded_for_later_come_back_or_are_deleted_late() {
   gl_scene later iris later
   expect_no_blame later
   gl_scene lazy iris lazy
   expect_no_blame lazy
   gl_scene queue iris queue
   expect_no_blame queue
}

test_pipelines_in_command_buffers_that_are_submitted_again() {
   vulkan_scene profile lavapipe-sid holders-vulkan recorded
   expect_report 'rule("forgotten-object").status' '"clean"' profile
}

test_equal_pipelines() {
   vulkan_scene equal radv holders-vulkan equal threaded
   expect_forgotten equal 199 make_graphics
   vulkan_scene biased radv holders-vulkan biased
   expect_report '[rule("forgotten-object").status, (holder("VkPipeline") | .shaders[0].count, .states[].state)]' \
      '["clean",24,"never used"]' biased
}

test_the_applications_pipeline_cache() {
   vulkan_scene profile radv-sid holders-vulkan cache threaded
   expect_report '[(rule("growth") | .fix, .holder), (holder("VkPipelineCache") | .count, .made_in)]' \
      '["application","VkPipelineCache",1,"make_cache"]' profile
   irmem-report profile >report
   expect_line report 'held by .*VkPipelineCache, made in make_cache'
}

test_a_librarys_cache_that_grows_while_programs_are_kept() {
   LOADER=linked "$root/scripts/on-mesa" iris --limit 30 -- \
      env PLANT=growth LD_PRELOAD="libfake-i915.so $build/tests/lib/libledger-plant.so" irmem-run -o profile
   expect_report 'rule("growth") | [.bytes, .library, .holder, .by_site[0].stack[0].function]' \
      '[480000,"libledger-plant.so","libledger-plant.so globals","keep_note"]' profile
}

test_deletes_that_wait_in_a_batch() {
   local driver
   for driver in iris freedreno-sid; do
      profile "$driver" on-mesa "$driver" --limit 10 --repeat 7 --delete-at-once
      expect_no_blame "$driver"
   done
}

test_the_programs_own_memory() {
   gl_scene hoarding iris hoarding
   expect_report 'rule("growth") | [.bytes, .cycle, .fix, .holder]' \
      '[280000,"frame","application","holders-gl globals"]' hoarding
   gl_scene loading iris loading
   expect_no_blame loading
}

test_objects_whose_handles_are_lost() {
   vulkan_scene profile radv holders-vulkan lost
   expect_report 'rule("leak") | [.fix, .holder]' '["application","VkDescriptorPool"]' profile
}

# This RADV makes two clones of each shader in a library, and loses one.
test_a_lost_copy_of_nir_is_a_leak() {
   profile profile on-vulkan radv --limit 4 --libraries
   expect_profile profile "$(finding duplicate-ir).count" 4
   expect_report '[(rule("leak") | .count, .fix), rule("duplicate-ir").status]' '[4,"compiler","clean"]' profile
}

test_holders_in_trees_diffs_and_sums() {
   gl_scene few iris later
   gl_scene many iris later threaded
   expect_report '.diff.holders[0] | [.holder, .count.change]' '["program",75]' --diff few many
   expect_report 'holder("program").count' 125 few many
   expect_report '.tree.children | map(.label) | index("program") != null' true --by holder,type few
   irmem-report --by holder few >report
   expect_line report '^program +25 .*link_shaders \(gl_scene.c:[0-9]+\)'
}

run_test "$@"
