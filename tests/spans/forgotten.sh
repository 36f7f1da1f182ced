#!/usr/bin/env bash
# forgotten-object, with each fault planted and mended.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

forgotten=$(finding forgotten-object)

# expect_forgotten PROFILE COUNT TYPE REASON FUNCTION
expect_forgotten() {
   expect_profile "$1" "type_names as \$names | $forgotten
      | [.count, .bytes > 0, (.groups | map([\$names[.type], .path[1]]) | unique)]" \
      "[$2,true,[[\"$3\",\"$4\"]]]"
   capture report irmem-report --check=forgotten-object "$1"
   expect_equal "the status of --check" "$status" 1
   expect_line report.out "\\b$5\\b"
}

# expect_scene SCENE COUNT TYPE REASON FUNCTION
expect_scene() {
   irmem-run -o planted spans-application "$1"
   expect_forgotten planted "${@:2}"
   irmem-run -o mended spans-application "$1" mended
   expect_profile mended "$forgotten.status" clean
}

test_programs_that_are_made_again() {
   expect_scene reload 12 program 'made again from the same sources' reload
   # Mesa's waste is that of the one program which is left.
   expect_profile planted "[snapshots[] | select(.reason == \"teardown\")][-1]
      | [.programs, (.findings[] | select(.rule == \"sparse-slab\").shaders)]" '[13,2]'
}

test_shaders_of_deleted_programs() {
   expect_scene shaders 24 shader 'made again from the same sources' scene_shaders
   expect_profile planted "$(finding retained-ir).status" clean
}

test_shaders_that_failed() {
   expect_scene failed 12 shader 'failed, and never deleted' scene_failed
}

test_contexts_that_were_never_current() {
   expect_scene contexts 3 context 'never made current' scene_contexts
}

test_a_run_that_is_killed() {
   capture run irmem-run -o profile spans-application killed
   expect_profile profile "$forgotten | [.status, .count >= 50]" '["found",true]'
}

test_programs_in_use_or_all_different_are_not_forgotten() {
   irmem-run -o materials spans-application materials
   expect_profile materials "$forgotten.status" clean
   SHADERS=piglit profile different on-mesa debian --limit 150
   expect_profile different "$forgotten.status" clean
}

test_a_level_that_is_loaded_twice() {
   profile planted on-mesa iris --limit 8 --repeat 2 --forget --threads 2
   expect_forgotten planted 8 program 'made again from the same sources' gl_build_program
   profile mended on-mesa iris --limit 8 --repeat 2 --threads 2
   expect_profile mended "$forgotten.status" clean
}

test_pipelines_that_outlive_their_device() {
   profile planted on-vulkan lavapipe --limit 8 --forget --teardown --label
   expect_forgotten planted 8 pipeline 'alive when its device was destroyed' pipelines_create
   expect_profile planted "$forgotten.bytes > 10 * at_exit(\"leak\").bytes" true
   expect_profile planted "$forgotten.bytes <= records(\"end\")[0].peak_heap_bytes" true
   profile mended on-vulkan lavapipe --limit 8 --teardown
   expect_profile mended "$forgotten.status" clean
}

run_test "$@"
