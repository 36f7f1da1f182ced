#!/usr/bin/env bash
# The types of the ledger, on stripped drivers.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# A jq filter for an object from each type to its part of a ledger record's bytes.
parts='def parts($reason): type_names as $names | ledger($reason) | .heap_bytes as $heap
   | reduce .rows[] as $row ({}; .[$names[$row[0]]] += $row[5] / $heap);'

# expect_agreement COMMAND...: with IR_MEM_VERIFY, censuses check the samples and teach nothing.
expect_agreement() {
   local line pattern='in ([0-9]+) censuses, learned types had ([0-9]+)\.'
   IR_MEM_VERIFY=1 "$@" -- irmem-run -o profile 2>errors
   line=$(grep 'learned types' errors)
   echo "$line"
   [[ $line =~ $pattern ]] || fail "there is no figure"
   ((BASH_REMATCH[1] >= 5)) || fail "there were too few censuses"
   ((BASH_REMATCH[2] >= 95)) || fail "too few bytes were in the same rows"
}

# expect_at_peak TYPE...: 80% of the heap has a type, and each of these has some.
expect_at_peak() {
   local types
   types=$(printf '%s\n' "$@" | jq -Rsc 'split("\n")[:-1]')
   expect_profile profile "$parts"' parts("peak") as $parts
      | [$parts.untyped < 0.2, ('"$types"' | map(select(($parts[.] // 0) < 0.002)))]' '[true,[]]'
}

test_learned_types_agree_with_a_census_on_llvmpipe() {
   SHADERS=small expect_agreement "$root/scripts/on-mesa" debian --limit 30
}

test_learned_types_agree_with_a_census_on_iris() {
   SHADERS=small expect_agreement "$root/scripts/on-mesa" iris --delete-at-once
}

test_learned_types_agree_with_a_census_on_radv() {
   SHADERS=heavy expect_agreement "$root/scripts/on-vulkan" radv --delete-at-once
}

test_the_peak_on_iris_has_the_back_ends_types() {
   SHADERS=large "$root/scripts/on-mesa" iris --limit 2 --delete-at-once -- irmem-run -o profile
   expect_at_peak fs_inst fs_reg nir_alu_instr ir_variable
}

test_the_peak_on_radv_has_the_back_ends_types() {
   SHADERS=large "$root/scripts/on-vulkan" radv --limit 2 -- irmem-run -o profile
   expect_at_peak aco::Instruction std::vector nir_alu_instr
}

# ACO spills this shader, and its maps of what is spilled where are most of the peak.
test_the_peak_of_a_large_compute_shader_has_types() {
   mkdir shaders
   awk 'BEGIN {
      print "#version 460\nlayout(binding = 0) buffer Results { vec4 results[]; };"
      print "layout(local_size_x = 16) in;\nvoid main() { uint id = gl_LocalInvocationIndex; vec4 v = vec4(id);"
      for (i = 0; i < 80; i++)
         print "vec4 r" i " = results[id + " 16 * i "];"
      for (i = 0; i < 150; i++)
         print "if (v.x > r" i * 7 % 80 ".y) { r" i * 11 % 80 " += v; results[" i "] = v; } else v += r" i * 13 % 80 ";"
      for (i = 0; i < 80; i++)
         print "results[id + " 16 * i "] = r" i ";"
      print "}"
   }' >shaders/large.comp
   glslangValidator --quiet --target-env vulkan1.2 -o shaders/large.comp.spv shaders/large.comp
   SHADERS=$PWD/shaders "$root/scripts/on-vulkan" radv -- irmem-run -o profile
   expect_at_peak std::_Hash_node 'std::_Hashtable buckets' aco::Instruction
}

# No AST outlives its compile, so no census ever sees one.
test_the_ast_is_learned() {
   SHADERS=large "$root/scripts/on-mesa" debian --limit 1 --delete-at-once -- irmem-run -o profile
   expect_profile profile 'type_names as $names | [records("compile_peak")[].rows[] | $names[.[0]]]
      | any(. == "ast_expression")' true
}

has_linked_enough() {
   (($(awk '/^VmRSS/ { print $2 }' "/proc/$1/status") > 200000))
}

test_a_killed_run_has_types() {
   local launcher loader
   SHADERS=small "$root/scripts/on-mesa" iris --repeat 1000 --forget -- irmem-run -o profile &
   launcher=$!
   stop_at_exit $launcher
   await pgrep -P $launcher shader-loader
   loader=$(pgrep -P $launcher shader-loader)
   await has_linked_enough "$loader"
   kill -KILL "$loader"
   wait $launcher || true
   expect_profile profile 'records("end")[0].reason' 'killed by SIGKILL'
   expect_at_peak nir_alu_instr ir_variable 'gc slab tail'
   expect_profile profile "$parts"' parts("last").untyped < 0.2' true
}

run_test "$@"
