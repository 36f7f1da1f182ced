#!/usr/bin/env bash
# The drivers of Debian's trixie and sid. Sid moves, so no test here names a number of bytes.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

found='([records("snapshot", "run_findings")[].findings[] | select(.status == "found").rule] | unique)'

# sanitizer_leaks LIBRARY SCRIPT DRIVER [LOADER_OPTION]...: prints how many bytes it finds leaked.
sanitizer_leaks() {
   ASAN_OPTIONS=max_malloc_fill_size=100000000:replace_intrin=0:alloc_dealloc_mismatch=0 \
      LSAN_OPTIONS=symbolize=0:exitcode=0 "$root/scripts/$2" "${@:3}" -- \
      sh -c 'LD_PRELOAD="$0 $LD_PRELOAD" exec "$@"' "$(cc -print-file-name="$1")" >/dev/null 2>"$1.log"
   awk '/^SUMMARY: .* leaked in/ { bytes = $3 } END { print bytes + 0 }' "$1.log"
}

# expect_real_leaks NAME SCRIPT DRIVER [LOADER_OPTION]...: a sanitizer finds as much without irmem.
# A stale pointer can hide a leak from one of the two, as each has an allocator of its own.
expect_real_leaks() {
   local ours theirs sanitizer
   ours=$(query "$1" 'at_exit("leak") | select(.status != "unchecked").bytes')
   [ -n "$ours" ] || fail "leaks were not looked for in $1"
   ((ours > 0)) || return 0
   for sanitizer in libasan.so liblsan.so; do
      theirs=$(sanitizer_leaks $sanitizer "${@:2}")
      ((ours > theirs)) || return 0
   done
   fail "irmem finds $ours bytes leaked in $1, and the sanitizers: $(tail -n 2 lib?san.so.log)"
}

# load NAME SCRIPT DRIVER [LOADER_OPTION]...: irmem's counts are the loader's, which is a correct
# program, and its findings hold.
load() {
   local sources=shaders linked=programs
   [ "$2" = on-mesa ] || sources=modules linked=pipelines
   profile "$@" --limit 6
   expect_all_judged "$1" "$(loader_count "$1" $sources)"
   expect_profile "$1" "[$run.made.$linked, $(loader_count "$1" $linked)]" '[6,6]'
   expect_profile "$1" '[balanced, [snapshots[].notes[]]]' '[true,[]]'
   expect_profile "$1" "$found"' | map(select(IN("dead-builtin", "forgotten-object", "blow-up")))' '[]'
   expect_equal "what is not understood" "$(irmem-report --format json "$1" | jq -c .not_understood)" null
   expect_real_leaks "$@" --limit 6
}

# A live function has two blocks, each `if` adds three and each loop two. A live node that was
# called dead, or a dead one that was missed, would upset the sum.
expect_live_control_flow_to_add_up() {
   expect_profile "$1" 'type_names as $names
      | [(snapshots[-1].rows[] | [.[0], .[4]]), (at_exit("dead-ir").groups[]? | [.type, -.count])]
      | reduce .[] as [$type, $count] ({}; .[$names[$type]] += $count)
      | [.nir_block, .nir_function_impl, .nir_if, .nir_loop] | map(. // 0)
      | .[0] - 2 * .[1] - 3 * .[2] - 2 * .[3]' 0
}

# expect_types SCRIPT DRIVER: with large shaders, 80% of the peak has a type that is no catch-all.
# The driver's own back end is seen during the run, and no other is.
expect_types() {
   local options=(--limit 4) own
   [ "$1" = on-vulkan ] || options=(--limit 2 --delete-at-once)
   case ${2%-*} in
   iris | anv | turnip | freedreno | asahi | honeykrisp) own='["instructions"]' ;;
   radv | radeonsi) own='["aco"]' ;;
   nvk) own='["rust"]' ;;
   *) own='[]' ;;
   esac
   [ "$2" != radeonsi-trixie ] || own='[]' # it compiles with LLVM
   # Types come from samples, and where jobs overlap the peak is of another moment in each run. So a
   # miss is put to two more runs.
   local hits=0 misses=0 share seen
   while ((hits < 2 - (misses == 0) && misses < 2)); do
      SHADERS=large profile large "$@" "${options[@]}"
      share=$(irmem-report --snapshot peak --by type --all --format json large | jq '.tree
         | 100 - 100 * ([.children[] | select(.label | IN("untyped", "LLVM")).bytes] | add) / .bytes | floor')
      seen=$(query large '[records("type")[].name
         | if . == "aco::Instruction" then "aco" elif test("^Rust ") then "rust"
           elif test("^(fs_inst|back-end instruction)") then "instructions" else empty end] | unique')
      if ((share >= 80)) && [ "$seen" = "$own" ]; then
         hits=$((hits + 1))
      else
         misses=$((misses + 1))
         echo "a miss: $share% of the peak has a type, and the back ends are $seen" >&2
      fi
   done
   ((misses < 2)) || fail "80% and $own were expected"
}

# expect_driver SCRIPT DRIVER
expect_driver() {
   expect_types "$@"
   load kept "$@"
   load deleted "$@" --delete-at-once --threads 2 --teardown
   expect_live_control_flow_to_add_up kept
   expect_same_waste kept deleted
   expect_profile deleted "$found | index(\"retained-ir\")" null
}

expect_gl() {
   expect_driver on-mesa "$1"
   expect_profile kept "[$(finding retained-ir).count, $(finding unused-builtin).shaders]" '[12,12]'
   # Every vertex shader writes this one.
   expect_profile kept 'any(at_exit("unused-builtin").groups[]; .name == "gl_Position")' false
}

expect_vulkan() {
   expect_driver on-vulkan "$1"
}

test_llvmpipe_on_trixie() { expect_gl llvmpipe-trixie; }
test_zink_on_trixie() { expect_gl zink-trixie; }
test_iris_on_trixie() { expect_gl iris-trixie; }
test_radeonsi_on_trixie() { expect_gl radeonsi-trixie; }
test_lavapipe_on_trixie() { expect_vulkan lavapipe-trixie; }
test_radv_on_trixie() { expect_vulkan radv-trixie; }
test_anv_on_trixie() { expect_vulkan anv-trixie; }
test_nvk_on_trixie() { expect_vulkan nvk-trixie; }

test_llvmpipe_on_sid() { expect_gl llvmpipe-sid; }
test_zink_on_sid() { expect_gl zink-sid; }
test_iris_on_sid() { expect_gl iris-sid; }
test_radeonsi_on_sid() { expect_gl radeonsi-sid; }
test_freedreno_on_sid() { expect_gl freedreno-sid; }
test_asahi_on_sid() { expect_gl asahi-sid; }
test_lavapipe_on_sid() { expect_vulkan lavapipe-sid; }
test_radv_on_sid() { expect_vulkan radv-sid; }
test_anv_on_sid() { expect_vulkan anv-sid; }
test_nvk_on_sid() { expect_vulkan nvk-sid; }
test_turnip_on_sid() { expect_vulkan turnip-sid; }
test_honeykrisp_on_sid() { expect_vulkan honeykrisp-sid; }

test_anv_on_the_system() { expect_vulkan anv; }

# The demo, with fewer programs. Most of this heap is the empty part of gc slabs.
test_a_replay_on_sid() {
   local trace
   trace=$("$root/scripts/workload" piglit-100)
   "$root/scripts/with-display" "$root/scripts/on-debian" sid irmem-run -o profile glretrace -b "$trace"
   expect_all_judged profile 200
   irmem-report --format json profile >report.json
   expect_equal "whose the empty slabs are" "$(jq -c '.snapshot.heap_bytes as $heap
      | .findings | map({(.rule): ((.bytes // 0) / $heap)}) | add
      | [.["sparse-slab"] > 0.5, .untouched < 0.02]' report.json)" '[true,true]'
   irmem-report profile >report
   expect_line report '^1  Mesa  sparse-slab'
   expect_no_line report '^Mesa 2[0-5]\.'
}

test_a_suite_that_cannot_be_had_is_a_skip() {
   mkdir broken
   printf '#!/bin/sh\nexit 100\n' | tee broken/{apt-get,unshare} >/dev/null
   chmod +x broken/*
   IRMEM_CACHE=$work/cache PATH=$work/broken:$PATH capture download "$root/scripts/on-mesa" iris-sid
   expect_equal "the status without apt" "$status" 77
   "$root/scripts/workload" debian-sid
   PATH=$work/broken:$PATH capture entry "$root/scripts/on-debian" sid true
   expect_equal "the status without a namespace" "$status" 77
   mkdir newer
   printf '#!/bin/sh\necho glibc 2.999\n' >newer/getconf
   chmod +x newer/getconf
   PATH=$work/newer:$PATH capture downgrade "$root/scripts/on-debian" sid true
   expect_equal "the status on a newer system" "$status" 77
}

run_test "$@"
