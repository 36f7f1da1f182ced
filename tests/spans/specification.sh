#!/usr/bin/env bash
# Objects are made and live on as the specifications of GL and Vulkan have it.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

forgotten=$(finding forgotten-object)

test_a_deleted_program_lives_on_in_its_program_pipeline() {
   irmem-run -o held spans-application pipelines
   expect_profile held "[largest.programs, $(finding growth).status, $forgotten.status]" \
      '[200,"clean","clean"]'
   irmem-run -o released spans-application pipelines mended
   expect_profile released "[largest.programs < 4, $(finding growth).status]" '[true,"clean"]'
}

test_pipelines_of_a_deferred_operation() {
   vulkan_scene planted radv-sid spans-vulkan-calls deferred
   expect_all_judged planted 1
   expect_profile planted "[$run.made.pipelines, $forgotten.count]" '[2,2]'
   vulkan_scene mended radv-sid spans-vulkan-calls deferred mended
   expect_profile mended "[$run.made.pipelines, $forgotten.status]" '[2,"clean"]'
}

test_pipelines_that_are_made_when_a_thread_joins() {
   irmem-run -o profile spans-deferring
   expect_profile profile "[$run.made.pipelines, ($compiles | map(select(.is_job) | [.call, .peak]))]" \
      '[2,[["vkCreateRayTracingPipelinesKHR",200000]]]'
}

test_layouts_that_have_the_same_handle() {
   vulkan_scene one radv spans-vulkan-calls layouts
   expect_profile one "$forgotten.count" 11
   vulkan_scene several radv spans-vulkan-calls layouts mended
   expect_profile several "$forgotten.status" clean
}

test_shader_objects_that_are_linked() {
   vulkan_scene planted lavapipe-sid spans-vulkan-calls linked
   expect_all_judged planted 2
   expect_profile planted "[$run.made.shader_objects, ($forgotten | .count, .groups[0].path[0])]" '[2,1,"shader object 2"]'
   vulkan_scene mended lavapipe-sid spans-vulkan-calls linked mended
   expect_profile mended "$forgotten.status" clean
}

test_identifiers_and_binaries_are_no_shaders() {
   local scene
   for scene in identifiers binaries; do
      KEEP_CACHE=1 vulkan_scene $scene radv-sid spans-vulkan-calls $scene
      expect_all_judged $scene 1
      expect_profile $scene "$run.made.pipelines" 12
   done
}

test_a_queue_that_signals_only_when_half_empty() {
   irmem-run -o profile spans-queue links
   expect_profile profile "$compiles | map(select(.is_job) | .peak / .name)| [length, unique]" '[8,[20000]]'
}

test_a_draw_that_ends_before_the_job_that_compiles_for_it() {
   irmem-run -o profile spans-queue draw
   expect_profile profile 'snapshots[-1].holdings | map(select(.name == "variants") | [.count, .bytes])' \
      '[[1,23000]]'
}

run_test "$@"
