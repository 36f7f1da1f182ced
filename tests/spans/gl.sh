#!/usr/bin/env bash
# GL's compiles, on each driver and however a program reaches it.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

# load NAME DRIVER [LOADER_OPTION]...: irmem's counts are the loader's.
load() {
   profile "$1" on-mesa "$2" --limit 12 "${@:3}"
   expect_all_judged "$1" "$(loader_count "$1" shaders)"
   expect_profile "$1" "$run.made | [.programs, .pipelines]" "[$(loader_count "$1" programs),0]"
}

expect_driver() {
   load kept "$1"
   expect_profile kept "[$(finding unused-builtin).shaders, $(finding retained-ir).count]" '[24,24]'
   load deleted "$1" --delete-at-once
   load kept-by-four "$1" --threads 4 --delete-at-end --teardown
   load deleted-by-four "$1" --threads 4 --delete-at-once
   local other
   for other in deleted kept-by-four deleted-by-four; do
      expect_same_waste kept $other
   done
   expect_profile deleted-by-four "$(finding retained-ir).status" clean
}

test_llvmpipe() {
   expect_driver debian
   expect_profile deleted "[$(finding sparse-slab).shaders, $(finding duplicate-ir).count]" '[24,36]'
   expect_heavy_to_lead on-mesa debian
   expect_same_output on-mesa debian --limit 4 --draw --threads 2 --teardown
}

test_iris() {
   expect_driver iris
   expect_profile deleted "$(finding sparse-slab).shaders" 24
   expect_heavy_to_lead on-mesa iris
}

test_zink() {
   expect_driver zink
   expect_heavy_to_lead on-mesa zink
   expect_same_output on-mesa zink --limit 4 --draw --teardown
   # A first draw clones each stage, and submits to a Vulkan queue that looks like one of jobs.
   load drawn zink --draw --delete-at-once
   expect_profile drawn "$(finding duplicate-ir) | [.count, .shaders]" '[24,24]'
}

test_oldest_release() {
   expect_driver 17.3.9-stripped
}

test_newest_release() {
   expect_driver 26.2.3-stripped
}

# The back end runs once for each stage, on a worker.
test_a_job_has_the_program_that_it_compiles() {
   load profile iris --label --threads 4
   expect_profile profile "$compiles | map(select(.call == \"glLinkProgram\")) | group_by(.[\"label\"])
      | map([(map(select(.is_job)) | length), (map(.hashes) | unique | map(length))]) | [length, unique]" \
      '[12,[[2,[2]]]]'
}

test_each_way_to_the_entry_points() {
   load found debian
   LOADER=linked load linked debian
   LOADER=glx "$root/scripts/with-display" "$root/scripts/on-mesa" debian --limit 12 -- irmem-run -o glx
   mesa_glthread=true load threaded debian --delete-at-once
   local other
   for other in linked glx threaded; do
      expect_same_waste found $other
   done
}

test_a_first_draw_is_a_compile() {
   local draws="$compiles | map(select(.call | test(\"Compile|Link\") | not) | .name) | unique | length"
   irmem-run -o plain spans-application materials
   mesa_glthread=true irmem-run -o threaded spans-application materials
   expect_profile plain "$draws" 12
   expect_profile threaded "$draws" 12
   expect_profile plain "$compiles | map(.call) | unique" '["glCompileShader","glDrawArrays","glLinkProgram"]'
}

test_shaders_that_wait_for_their_compile() {
   irmem-run -o profile spans-application batch
   expect_all_judged profile 201
   expect_profile profile "[$(finding unused-builtin).shaders, $(finding retained-ir).status]" '[201,"clean"]'
}

test_a_deleted_shader_keeps_its_source() {
   irmem-run --sources -o profile spans-application forms
   expect_all_judged profile 3
   printf 'void main() { gl_Position = gl_Vertex; }' >source
   expect_profile profile "${shaders}[0].source_hash" "$(fnv source)"
   expect_profile profile 'shader_rows[0].source' "$(<source)"
   expect_profile profile "$(finding symbol-table).count" 2
   expect_profile profile "[${shaders}[2] | .name, .program]" "[null,$(query profile "${compiles}[-1].name")]"
}

test_detached_shaders_are_retained() {
   load profile debian --detach
   expect_profile profile "[$(finding retained-ir), at_exit(\"retained-ir\")] | map([.count, .bytes])
      | [.[0][0], .[0] == .[1]]" '[24,true]'
}

# The run's sums come from a census of each span, and the snapshot's from one of the whole heap.
test_spans_find_what_a_whole_census_does() {
   local rule
   load profile debian
   for rule in unused-builtin symbol-table duplicate-ir sparse-slab; do
      expect_profile profile "$(finding $rule) | [.count, .bytes, .shaders]" \
         "$(query profile "at_exit(\"$rule\") | [.count, .bytes, .shaders]")"
   done
}

test_a_deleted_programs_ir_is_not_its_namesakes() {
   local in_shaders='[largest | (.rows | map(select(.[3] > 0)[5]) | add),
      (.findings[] | select(.rule == "duplicate-ir").count)]'
   irmem-run -o same spans-application namesakes
   irmem-run -o apart spans-application namesakes mended
   expect_profile same "$in_shaders" "$(query apart "$in_shaders")"
}

test_wrong_calls_raise_only_their_own_errors() {
   irmem-run -o profile spans-application errors
   expect_all_judged profile 2
}

test_a_shader_that_the_cache_skips_is_not_judged() {
   # shellcheck disable=SC2031
   export MESA_SHADER_CACHE_DIR=$work/cache
   local keep=(env -u MESA_SHADER_CACHE_DISABLE -u MESA_GLSL_CACHE_DISABLE irmem-run --keep-cache -o)
   "$root/scripts/on-mesa" debian --limit 4 --teardown -- "${keep[@]}" cold
   "$root/scripts/on-mesa" debian --limit 4 --teardown -- "${keep[@]}" warm
   expect_all_judged cold 8
   expect_profile warm "$run | [.shaders, .made.shaders, .made.cached_shaders, .made.cached_links]" '[0,8,8,4]'
   expect_profile warm "$(finding unused-builtin) | [.status, .partial, (.reason | test(\"0 of 8.*cache\"))]" \
      '["unchecked",true,true]'

   "${keep[@]}" binary spans-application binary
   expect_profile binary "$compiles | map(.call)[-1:]" '["glProgramBinary"]'
   expect_profile binary "$run.made | [.shaders, .programs]" '[2,2]'
}

test_a_trace_has_none_of_irmems_calls() {
   local name launcher
   for name in bare watched; do
      launcher=(apitrace trace --api egl -o "$name.trace")
      [ $name = bare ] || launcher=(irmem-run -o "$name.%p" "${launcher[@]}")
      LOADER=linked "$root/scripts/on-mesa" debian --limit 3 --draw -- "${launcher[@]}" >"$name.out"
      apitrace dump --multiline=no "$name.trace" | grep -oE '^[0-9]+ \w+' >>"$name.out"
   done
   expect_line bare.out glLinkProgram
   expect_equal "the pixels and calls" "$(<watched.out)" "$(<bare.out)"
   expect_all_judged "$(grep -l '"record":"shaders"' watched.[0-9]*)" 6
}

test_a_killed_run_has_its_shaders_and_is_not_clean() {
   capture run irmem-run -o profile spans-application playing
   expect_profile profile "[$run.shaders, $(finding unused-builtin).shaders]" '[24,24]'
   expect_profile profile "[$run.uncounted, ($(finding dead-builtin) | .status, .partial)]" \
      '[true,"unchecked",true]'
}

# Each of the seven callers has 38,000 sites.
test_many_callers_share_the_sums_of_their_compiles() {
   irmem-run -o profile spans-application callers
   expect_profile profile '(records("compile_sums")[] | select(.of == "kept_bytes").rows) as $rows
      | [($rows | map(.[3]) | add) == ([records("compiles")[].rows[][9]] | add),
         ($rows | map(.[2]) | add) > 250000, ($rows | length) < 150000]' '[true,true,true]'
   irmem-report --check=blow-up --diff profile profile >report
}

test_a_standalone_compiler_says_that_it_lost_count() {
   irmem-run -o profile spans-standalone
   expect_profile profile "[$run.uncounted, ($(finding dead-builtin) | .partial,
      (.reason | test(\"could not be counted\")))]" '[true,true,true]'
}

run_test "$@"
