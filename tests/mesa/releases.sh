#!/usr/bin/env bash
# The census on real releases of Mesa, with and without their symbols.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# load RELEASE PROFILE [LOADER_OPTION...]
load() {
   "$root/scripts/on-mesa" "$1" --limit 60 "${@:3}" -- irmem-run -o "$2" 2>"$2.err" || {
      local status=$?
      cat "$2.err" >&2
      exit $status
   }
}

# expect_explained PROFILE TYPE...: the census understood the heap, and found these types.
expect_explained() {
   expect_profile "$1" '[complete, balanced]' '[true,true]'
   expect_profile "$1" 'largest | [.shaders, .programs, .notes]' '[120,60,[]]'
   expect_profile "$1" 'largest | .ralloc_untyped_bytes / .ralloc_bytes < 0.05' true
   expect_profile "$1" "(\"${*:2}\" / \" \") - (type_counts | keys)" '[]'
   expect_profile "$1" 'records("run_findings")[-1].shaders' 120
   expect_profile "$1" 'at_exit("dead-builtin").status' clean
   expect_profile "$1" 'at_exit("unused-builtin") | [.status, .shaders]' '["found",120]'
   # Every vertex shader writes this one.
   expect_profile "$1" '[at_exit("unused-builtin").groups[] | select(.name == "gl_Position")]' '[]'
   expect_profile "$1" 'at_exit("retained-ir").count' 120
}

# A node that has a block to itself has its own stack, which names its type independently.
expect_types_match_their_makers() {
   expect_profile "$1" '[typed_rows[] | select(.type | test("^nir_(block|if|shader|function_impl)$"))
      | .type as $type | any(.stack[:6][]; startswith($type + "_create"))] | unique' '[true]'
}

# expect_same_when_deleted RELEASE PROFILE: a shader that no snapshot sees is judged as it goes, which
# only works if this release frees its source before its IR.
expect_same_when_deleted() {
   local verdicts='[shader_rows[] | select(.name and .judged)] | unique_by(.id)
      | map([.source_hash, .glsl_bytes, .findings["unused-builtin", "symbol-table"]]) | sort'
   load "$1" deleted --delete-shaders
   expect_profile deleted "$verdicts | length" 120
   expect_profile deleted "$verdicts" "$(query "$2" "$verdicts")"
}

# expect_no_live_node_is_dead RELEASE: the linker sweeps its NIR, so with the shaders deleted none of
# these instructions is dead in a program with loops, textures and calls. Dead control flow outlives
# a sweep in 26.2, so that is checked by its shape: a function has two blocks, each `if` adds three
# and each loop two.
expect_no_live_node_is_dead() {
   SHADERS=control-flow load "$1" flow --delete-shaders
   local dead='type_names as $names | [at_exit("dead-ir").groups[] | .type |= $names[.]]'
   expect_profile flow "$dead"' | map(.type | select(test("_src$|^nir_(phi|tex)_instr$")))' '[]'
   [ "$1" = 17.3.9 ] || expect_profile flow "($dead) as \$dead"' | type_names as $names
      | reduce snapshots[-1].rows[] as $row ({}; .[$names[$row[0]]] += $row[4])
      | reduce $dead[] as $group (.; .[$group.type] -= $group.count)
      | [.nir_loop > 0, .nir_block - 2 * .nir_function_impl - 3 * .nir_if - 2 * .nir_loop]' '[true,0]'
   [ "$1" = 17.3.9 ] || expect_profile flow 'type_counts | [.nir_phi_src, .nir_tex_instr, .nir_loop] | all' true
}

# expect_explained_when_large RELEASE
expect_explained_when_large() {
   load "$1" large --limit 400
   expect_profile large '[complete, balanced, (snapshots[-1] | .blocks > 32768, .shaders, .notes,
      .ralloc_untyped_bytes / .ralloc_bytes < 0.05)]' '[true,true,true,800,[],true]'
   expect_profile large '[at_exit("dead-builtin").status, at_exit("unused-builtin").shaders]' \
      '["clean",800]'
}

# expect_release RELEASE TYPE...
expect_release() {
   load "$1" named
   load "$1-stripped" stripped
   expect_explained named "${@:2}"
   local same='[(type_counts | to_entries | map(select(.key | test("^n?ir_|^gl_"))) | sort),
      (snapshots[-1].findings[1:] | map([.status, .count]))]'
   expect_profile stripped "$same" "$(query named "$same")"
   expect_explained stripped "${@:2}"
   expect_same_when_deleted "$1" named
   expect_explained_when_large "$1"
   expect_no_live_node_is_dead "$1"
}

expect_clones_named() {
   irmem-report --check=duplicate-ir "$1" >report || true
   local stage
   for stage in "${@:2}"; do
      expect_line report "${stage}_create_fs_state"
   done
}

glsl=(ir_variable ir_assignment ir_function gl_shader gl_program hash_table hash_entry string)
nir=(nir_shader nir_function nir_function_impl nir_block nir_variable nir_alu_instr nir_deref_instr
   nir_intrinsic_instr nir_load_const_instr)

test_debian() {
   load debian profile
   expect_explained profile "${glsl[@]}" "${nir[@]}" set set_entry
   expect_same_when_deleted debian profile
   expect_no_live_node_is_dead debian
   expect_profile profile 'at_exit("duplicate-ir").count' 180
   expect_profile profile 'at_exit("sparse-slab") | .used_bytes / .bytes < 0.1' true
   expect_profile profile 'at_exit("sparse-slab") | .resident_bytes < .bytes / 2' true
   expect_equal "the line at exit" "$(grep '^NIR MEM' profile.err)" \
      "$(irmem-report profile | grep '^NIR MEM')"
}

test_17_3() {
   expect_release 17.3.9 "${glsl[@]}"
   expect_profile named 'at_exit("duplicate-ir").status' unchecked
   expect_profile named 'at_exit("sparse-slab").status' clean
}

test_21_2() {
   expect_release 21.2.5 "${glsl[@]}" "${nir[@]}"
   # Its softpipe keeps no NIR but two clones of each fragment shader.
   expect_profile named '[at_exit("duplicate-ir"), (records("run_findings")[-1].findings[]
      | select(.rule == "duplicate-ir")) | [.count, .shaders]]' '[[60,60],[60,60]]'
   expect_profile named '[shader_rows[] | select(.nir_copies > 0) | .stage] | unique' '["fragment"]'
   expect_types_match_their_makers named
   expect_profile named '[typed_rows[] | select(.type | endswith("_instr"))
      | (.type | sub("undef"; "ssa_undef")) as $type | any(.stack[:6][]; . == $type + "_create")]
      | unique' '[true]'
}

test_23_2() {
   expect_release 23.2.1 "${glsl[@]}" "${nir[@]}"
   expect_types_match_their_makers named
   expect_clones_named named aaline aapoint pstip
}

test_25_0() {
   expect_release 25.0.5 "${glsl[@]}" "${nir[@]}" nir_tex_instr nir_tex_src nir_if nir_call_instr
   expect_types_match_their_makers named
   expect_clones_named named aaline aapoint pstip
   expect_profile named 'at_exit("dead-ir").status' found
}

test_26_2() {
   expect_release 26.2.3 "${glsl[@]/hash_entry/string}" "${nir[@]}" nir_tex_instr nir_if
   expect_types_match_their_makers named
   # Its GLSL IR is in linear buffers, where nothing records a size.
   expect_profile named '[typed_rows[] | select(.type == "ir_variable")]
      | (map(.bytes) | add) / (map(.count) | add)' 152
}

# The two are read by separate code, and these releases keep the same builtins.
test_nir_and_glsl_ir_have_the_same_unused_builtins() {
   local names='at_exit("unused-builtin").groups | group_by(.name) | map([.[0].name, (map(.count) | add)])'
   load 23.2.1 glsl
   load 25.0.5 nir
   load 26.2.3 newest
   expect_profile nir "$names" "$(query glsl "$names")"
   expect_profile newest "$names" "$(query glsl "$names")"
}

# The builtin function library is freed on exit, and is in no line.
test_ir_mem_rises_evenly_with_the_heap() {
   local count totals=()
   for count in 1 2 3; do
      load debian profile --limit $((count * 300))
      totals+=("$(awk '/^IR MEM/ { print $NF }' profile.err)")
      expect_profile profile largest.reason before-exit
      expect_equal "the report's line" "$(irmem-report profile | grep '^IR MEM')" "$(grep '^IR MEM' profile.err)"
   done
   local step=$((totals[1] - totals[0])) next=$((totals[2] - totals[1]))
   ((step * 10 > totals[0] * 9 && next * 10 > step * 9 && next * 10 < step * 11)) || fail "the totals are ${totals[*]}"
}

test_deleting_shaders_mends_retained_ir() {
   load debian profile --delete-shaders
   expect_profile profile '[records("snapshot", "run_findings")[].findings[]
      | select(.rule == "retained-ir" and .status == "found")]' '[]'
   irmem-report --check=retained-ir profile
   expect_profile profile 'at_exit("duplicate-ir").count' 180
}

# The second pass starts by deleting all that the first has loaded.
test_a_snapshot_is_taken_as_programs_start_to_go() {
   load debian profile --limit 145 --repeat 2
   expect_profile profile '[snapshots[] | select(.reason == "teardown" and .programs > 135)
      | [.at_rest, (.findings[] | select(.rule | startswith("dead-")) | .status)]]' \
      '[[true,"clean","clean"]]'
}

# With the name of their base class spoilt, nodes are as unknown as they are without RTTI.
test_glsl_rules_are_unchecked_without_rtti() {
   local prefix
   prefix=$("$root/scripts/workload" mesa-17.3.9-stripped)
   sed -E 's/[0-9]{2}(ir_[a-z_]+\x00)/xx\1/g; s/[0-9](ir_[a-z_]+\x00)/x\1/g' \
      "$prefix"/lib/libOSMesa*.so.8 >libOSMesa.so
   LD_LIBRARY_PATH=$prefix/lib load 17.3.9-stripped profile --library "$work/libOSMesa.so"

   expect_profile profile '[balanced, largest.shaders, type_counts.ir_variable]' '[true,120,null]'
   expect_profile profile '[at_exit("dead-builtin", "unused-builtin", "dead-ir") | .status] | unique' \
      '["unchecked"]'
   capture check irmem-report --check profile
   expect_equal "the status of --check" "$status" 3
   expect_line check.out 'no RTTI'
}

run_test "$@"
