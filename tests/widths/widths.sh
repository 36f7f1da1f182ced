#!/usr/bin/env bash
# 32-bit programs and Wine, on real drivers. The tests named i386- cover the libraries themselves.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

[ -e "$lib/irmem/i686/libirmem-preload.so" ] || skip "irmem was built without its 32-bit libraries"

# report PROFILE FILTER [OPTION...]
report() {
   irmem-report --format json "${@:3}" "$1" | jq -c "$2"
}

# expect_same FILTER [OPTION...], of the profiles "wide" and "narrow".
expect_same() {
   local wide
   wide=$(report wide "$@")
   [[ $wide =~ [1-9] ]] || fail "there is nothing to compare in $1: $wide"
   expect_equal "$1 in 32 bits" "$(report narrow "$@")" "$wide"
}

# both SCRIPT DRIVER [LOADER_OPTION...]
both() {
   "$root/scripts/$1" "$2" "${@:3}" -- irmem-run -o wide
   "$root/scripts/$1" "$2-i386" "${@:3}" -- irmem-run -o narrow
   expect_equal "the runs" "$(report wide '[.pointer_bits, .complete]')$(report narrow '[.pointer_bits, .complete]')" \
      '[64,true][32,true]'
}

# How full slabs are, and what happens to look like a pointer, depends on the width.
findings='[.findings[] | select(.rule | test("builtin|-ir$|symbol-table|forgotten")) | [.rule, .status, .count, .run.count]] | sort'
shaders='[.judged_shaders, ([.shaders[].source_hash] | sort)]'

test_llvmpipe_has_the_same_counts() {
   both on-mesa debian --limit 150
   expect_same '[.types[] | select(.type | test("^(n?ir|gl|glsl)_")) | [.type, .count]] | sort' --snapshot exit
   expect_same "$findings"
   expect_same "$shaders"
   expect_equal "the untyped share" "$(query narrow 'largest | .ralloc_untyped_bytes / .ralloc_bytes < 0.01')" true
   expect_equal "irmem's share" "$(report narrow '.process.peak_irmem_bytes <= 64e6 + .peak_heap_bytes / 10')" true

   irmem-report --diff wide narrow >changes
   expect_line changes 'has 64 bits before, and 32 after'
   expect_line changes '^ *ir_variable .* -[0-9.]+ [kM]B'
}

test_deleted_shaders_have_the_same_verdicts() {
   SHADERS=small both on-mesa iris --limit 8 --delete-at-once
   # The largest census can be of another moment in each width, so only the run's counts compare.
   expect_same "$findings | map(del(.[2]))"
   expect_same "$shaders"
}

test_radv_has_the_same_compiles() {
   both on-vulkan radv --limit 12 --threads 2
   expect_same '[.compile_count, ([.compiles[].source_hashes] | sort)]'
   expect_same "$shaders"
}

test_the_peak_is_massifs() {
   "$root/scripts/on-mesa" debian-i386 --limit 15 -- irmem-run -o profile
   "$root/scripts/on-mesa" debian-i386 --limit 15 -- \
      valgrind --quiet --tool=massif --depth=1 --peak-inaccuracy=0.1 --massif-out-file=massif
   expect_equal "the peaks agree" \
      "$(report profile "(.peak_heap_bytes / $(report massif .peak_heap_bytes) - 1 | fabs) < 0.01")" true
}

make_game() {
   echo 'void *malloc(unsigned), *kept; int main(void) { kept = malloc(123456); return 7; }' >game.c
   cc -m32 -o game game.c
}

# Launchers of games often replace LD_LIBRARY_PATH.
test_a_script_starts_a_32_bit_program() {
   make_game
   capture run irmem-run -o profile sh -c 'LD_LIBRARY_PATH=. ./game; echo $?'
   expect_equal "the output" "$(cat run.out; grep -v '^irmem' run.err)" 7
   expect_line run.err 'profile of game: irmem-report profile\.[0-9]+$'
   expect_equal "the profiles" "$(report profile .pointer_bits) $(report profile.* '[.pointer_bits, .peak_heap_bytes]')" \
      '64 [32,123456]'
}

test_missing_libraries_are_no_pass() {
   make_game
   cmake --install "$build" --prefix "$work/prefix" >/dev/null
   use_prefix "$work/prefix"
   capture run irmem-run -o whole ./game
   expect_equal "the status and the peak" "$status $(report whole .peak_heap_bytes)" '7 123456'

   rm "$lib"/irmem/i686/libirmem{,-preload}.so*
   capture run irmem-run -o refused ./game
   expect_equal "the status" "$status" 125
   expect_line run.err 'game is a 32-bit program'

   irmem-run -o plain sh -c /bin/true
   irmem-report --check=leak plain
   capture run irmem-run -o profile sh -c './game; echo $?'
   expect_equal "the output" "$(cat run.out; grep -v '^irmem' run.err)" 7
   expect_line run.err 'game is a 32-bit program'
   capture check irmem-report --check=leak profile
   expect_equal "the status of --check" "$status" 3
   expect_line check.out 'game is a 32-bit program'
}

# expect_wine DRIVER BITS
expect_wine() {
   local options=(--limit 8 --ballast 200) profile
   "$root/scripts/on-vulkan" "$1" "${options[@]}" -- irmem-run -o linux >linux.out
   # This makes the workloads, which is not silent.
   "$root/scripts/on-wine" "$1" -- true
   capture wine "$root/scripts/on-wine" "$1" "${options[@]}" -- irmem-run -o wine
   expect_equal "the status" "$status" 0
   expect_equal "the output" "$(cat wine.out; grep -vE '^(irmem|N?IR MEM)' wine.err)" "$(<linux.out)"

   profile=$(sed -n 's/^irmem-run: to read the profile of pipeline-loader.exe: irmem-report //p' wine.err)
   expect_equal "the profiles that are named" "$(grep -c 'to read the profile' wine.err)" 1
   expect_equal "the game's" "$(report "$profile" '[.pointer_bits, .complete, .compile_count]')" \
      "[$2,true,$(report linux .compile_count)]"
   expect_equal "the Windows heap is among the other mappings" \
      "$(report "$profile" '[.peak_heap_bytes < 100e6, .process.largest.other_bytes > 200e6]')" '[true,true]'
}

# Wine's server kills a process that takes half a second to end, as one with a large heap does under
# irmem. A trace function that sleeps makes the last census that slow.
test_wine_waits_for_the_last_census() {
   cc -shared -fPIC -I"$root/irmem/include" -o slow.so "$root/tests/widths/slow_census.c"
   # Its exit has to come before irmem's own.
   # shellcheck disable=SC2016
   capture wine "$root/scripts/on-wine" lavapipe --limit 1 -- irmem-run -o wine \
      sh -c 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"' "$work/slow.so"
   expect_line wine.err '^the census is slow$'
   expect_equal "the status" "$status" 0
   expect_profile wine '[complete, snapshots[-1].reason]' '[true,"exit"]'
}

test_wine_in_64_bits() {
   expect_wine lavapipe 64
}

test_wine_in_32_bits() {
   expect_wine lavapipe-i386 32
}

run_test "$@"
