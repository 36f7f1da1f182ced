#!/usr/bin/env bash
# The Vulkan layer, on each driver.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

# load NAME DRIVER [LOADER_OPTION]...: irmem's counts are the loader's.
load() {
   profile "$1" on-vulkan "$2" --limit 12 "${@:3}"
   expect_all_judged "$1" 18
   expect_profile "$1" "$run.made | [.pipelines, .shader_objects, .cached_links]" \
      "[$(loader_count "$1" pipelines),$(loader_count "$1" 'shader objects'),0]"
}

expect_driver() {
   load kept "$1"
   expect_equal "the modules" "$(loader_count kept modules)" 18
   load deleted "$1" --delete-at-once --inline-spirv
   load kept-by-four "$1" --threads 4 --batch 3 --teardown
   load deleted-by-four "$1" --threads 4 --delete-at-once
   local other
   for other in deleted kept-by-four deleted-by-four; do
      expect_same_waste kept $other
   done
   expect_heavy_to_lead on-vulkan "$1"
}

test_radv() {
   expect_driver radv
   expect_profile kept "$(finding dead-ir).status" clean
   # A library keeps its NIR for the link, and nothing sweeps it.
   load libraries radv --libraries
   expect_profile libraries "$(finding dead-ir) | [.status, .shaders]" '["found",12]'
   # It also clones each shader twice, and loses one clone.
   expect_profile libraries 'at_exit("leak") | [.count, .shaders]' '[12,12]'

   SHADERS=ray profile ray on-vulkan radv --limit 2 --batch 2
   expect_all_judged ray 6
   expect_profile ray "$shaders | map(.stage) | unique" '["closest-hit","miss","ray-generation"]'
}

test_lavapipe() {
   expect_driver lavapipe
   expect_profile deleted-by-four "$(finding duplicate-ir) | [.count, .shaders]" '[36,18]'
   expect_same_output on-vulkan lavapipe --limit 6 --batch 3 --dispatch --teardown
}

test_newest_lavapipe() {
   expect_driver lavapipe-26.2.3-stripped
   load objects lavapipe-26.2.3-stripped --shader-objects --label --batch 2
   expect_profile objects "$shaders | map(.[\"label\"]) | unique | length" 18
   # Each of these shaders has a loop, whose phis stay alive.
   expect_profile kept "type_names as \$names | [type_counts.nir_phi_src > 0,
      any($(finding dead-ir).groups[]; \$names[.type] == \"nir_phi_src\")]" '[true,false]'
}

test_pipelines_are_owners_with_hashes_and_names() {
   local folder
   folder=$("$root/scripts/workload" small-spirv)
   load profile lavapipe --label --batch 4
   expect_profile profile "$shaders | map(select(.pipeline_label == \"early-00\") | [.stage, .source_hash])" \
      "[[\"compute\",\"$(fnv "$folder/early-00.comp.spv")\"]]"
   expect_profile profile "$shaders | map([.stage, .nir_copies]) | unique" \
      '[["compute",2],["fragment",5],["vertex",2]]'
   expect_profile profile "$compiles | map(.[\"label\"]) | unique | length" 12
   expect_profile profile '(records("owner")[] | select(.name == "pipelines").id) as $id
      | snapshots[-1] | [.programs, any(.rows[]; .[2] == $id)]' '[12,true]'
}

test_the_drivers_release_is_known() {
   local driver release
   for driver in radv lavapipe-26.2.3-stripped; do
      profile "$driver" on-vulkan "$driver" --limit 2
      release=$(grep -oE 'Mesa [0-9.]+' "$driver.out")
      irmem-report "$driver" >report
      expect_line report "^$release +3 shaders"
   done
}

test_beside_the_validation_layer() {
   VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation \
      expect_same_output on-vulkan lavapipe --limit 8 --batch 4 --label --dispatch --teardown
   expect_all_judged watched 12
   expect_no_line watched.out 'Validation (Error|Warning)'
}

# The shader is the smallest there is, and must not be taken for a hit in a cache.
test_a_call_that_is_split_ends_as_it_would_have() {
   printf '#version 450\nvoid main() {}\n' >empty.comp
   glslangValidator -V empty.comp -o empty.spv
   # shellcheck source=scripts/lib/drivers.sh
   . "$root/scripts/lib/drivers.sh"
   use_vulkan_driver lavapipe
   export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
   expect_equal "the result" "$(spans-batch empty.spv)" '1000297000 made made null null'
   expect_equal "the result under irmem" "$(irmem-run -o profile spans-batch empty.spv)" \
      '1000297000 made made null null'
   expect_all_judged profile 1
   expect_profile profile "$run.made | [.pipelines, .cached_links]" '[2,0]'

   unset VK_INSTANCE_LAYERS
   use_vulkan_driver lavapipe-26.2.3-stripped
   irmem-run -o newest spans-batch empty.spv
   expect_profile newest "$run.made | [.pipelines, .cached_links]" '[2,0]'
}

# With pipeline libraries turned on, this RADV caches nothing.
test_hits_in_a_cache_are_counted() {
   RADV_PERFTEST='' "$root/scripts/on-vulkan" radv --limit 6 --cache --repeat 2 -- \
      env -u MESA_SHADER_CACHE_DISABLE -u MESA_GLSL_CACHE_DISABLE MESA_SHADER_CACHE_DIR="$work/cache" \
      irmem-run --keep-cache -o profile >profile.out
   expect_equal "the loader's hits" "$(loader_count profile 'cache hits')" 6
   expect_profile profile "$run.made | [.cached_links, .cached_shaders]" '[6,9]'
   expect_all_judged profile 18
}

test_a_replay() {
   local capture
   capture=$("$root/scripts/workload" radv-capture)
   REPLAY=$capture profile profile on-vulkan radv
   expect_all_judged profile 91
   expect_profile profile "[$run.made.pipelines, ($compiles | max_by(.peak)[\"label\"])]" '[61,"heavy"]'
}

test_the_layer_is_found_in_a_prefix_that_has_moved() {
   cp -a "$build/tests/checked" 'moved prefix'
   use_prefix "$work/moved prefix"
   XDG_DATA_DIRS=/usr/share load profile radv
   IR_MEM_NO_LAYER=1 profile without on-vulkan radv --limit 2
   expect_profile without "$run.made" null
}

test_a_driver_with_no_ralloc_is_not_understood() {
   local manifest=/usr/lib/chromium/vk_swiftshader_icd.json
   [ -e "$manifest" ] || skip "Chromium's SwiftShader is not installed"
   "$root/scripts/on-vulkan" lavapipe --limit 2 -- \
      env VK_ICD_FILENAMES="$manifest" VK_DRIVER_FILES="$manifest" irmem-run -o profile
   irmem-report profile >report
   expect_line report '^This compiler is not understood: no ralloc tree was found'
}

run_test "$@"
