#!/usr/bin/env bash
# The census of a ralloc that tells irmem nothing, on heaps whose contents are known.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

header=$((6 * word))
slab_control=$((header + (word == 8 ? 64 : 40)))

# expect_bytes TYPE BYTES
expect_bytes() {
   expect_profile profile "type_names as \$names
      | [snapshots[-1].rows[] | select(\$names[.[0]] == \"$1\") | .[5]] | add" "$2"
}

test_a_slab_has_objects_holes_and_a_tail() {
   irmem-run -o profile census-subject slab
   expect_profile profile '[balanced, snapshots[-1].notes]' '[true,[]]'
   expect_bytes 'gc slab control' $slab_control
   expect_bytes 'gc slab holes' $((25 * 96))
   expect_bytes 'gc slab tail' $(((340 - 100) * 96))
   expect_bytes string $((100 * (header + 32)))
}

test_a_slab_that_disagrees_with_its_count_stays_whole() {
   irmem-run -o profile census-subject miscounted-slab
   expect_profile profile '[balanced, records("run_findings")[-1].not_understood]' \
      '[true,"the layout of gc slabs could not be learned"]'
   expect_bytes 'gc slab tail' null
}

test_nir_of_an_unknown_layout_is_unchecked() {
   irmem-run -o profile census-subject unknown-shader
   expect_profile profile '[at_exit("dead-ir", "duplicate-ir", "sparse-slab") | [.status, .reason]]
      | unique' '[["unchecked","the layout of NIR could not be learned"]]'
   expect_bytes 'gc slab holes' $((25 * 96))
}

test_a_linear_buffer_has_a_tail() {
   irmem-run -o profile census-subject linear
   expect_bytes 'linear buffer control' $((header + (word == 8 ? 32 : 24)))
   expect_bytes 'linear buffer tail' $((2048 - 504))
}

test_a_snapshot_is_taken_as_a_teardown_starts() {
   irmem-run -o profile census-subject teardown
   expect_profile profile 'largest.heap_bytes / snapshots[-1].peak_heap_bytes > 0.75' true
}

test_a_snapshot_is_taken_once_the_heap_stops_growing() {
   capture run irmem-run -o profile census-subject plateau
   expect_profile profile '[complete, largest.heap_bytes > 100000 * 488]' '[false,true]'
}

run_test "$@"
