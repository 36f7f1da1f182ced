#!/usr/bin/env bash
# valgrind_test.sh SUBJECT: what Massif and Memcheck see inside linear buffers and gc slabs.
# shellcheck source=tests/ralloc/lib.sh
. "$(dirname "$0")/lib.sh"
need valgrind
subject=$1

valgrind --tool=none "$subject" 2>start.txt || true
if grep -q 'debuginfo reader' start.txt; then
   echo "skipped: this Valgrind cannot read this compiler's debug information"
   exit 77
fi

massif() {
   valgrind -q --tool=massif --peak-inaccuracy=0.1 --massif-out-file=massif.out "$subject" fill_twice
   sed -n 's/^mem_heap_B=//p' massif.out | sort -n | tail -1
}

most_bytes_under() {
   awk -v name="$1" '$4 == name && $2 > most { most = $2 } END { print most + 0 }' massif.out
}

# Twice 5,000 objects of 200 bytes. What Massif adds is the headers of their buffers.
expect_between "Massif's peak" "$(massif)" 1990000 2100000
expect_between "linear objects" "$(most_bytes_under make_linear_objects)" 990000 1050000
expect_between "gc objects" "$(most_bytes_under make_gc_objects)" 990000 1010000
# Whole buffers and slabs: ten objects to 2,096 bytes, and slots of 224.
expect_between "Massif's peak, switched off" "$(RALLOC_VALGRIND=0 massif)" 2160000 2220000

memcheck() {
   valgrind -q --leak-check=full --errors-for-leak-kinds=definite --show-leak-kinds=definite \
      --error-exitcode=9 "$subject" "$1" 2>memcheck.txt
}

for case in behave fill_twice; do
   memcheck $case || fail "Memcheck objects to $case: $(cat memcheck.txt)"
done
for case in use_after_sweep use_after_gc_free overrun_linear; do
   RALLOC_VALGRIND=0 memcheck $case || fail "$case is caught although the requests are off"
   ! memcheck $case || fail "Memcheck misses $case"
   expect_equal "invalid reads in $case" "$(grep -c 'Invalid read' memcheck.txt)" 1
done

valgrind --tool=dhat --dhat-out-file=dhat.out "$subject" behave 2>dhat.txt
! grep -i warning dhat.txt || fail "DHAT was sent requests"
