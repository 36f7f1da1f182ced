#!/usr/bin/env bash
# The types that RTTI gives.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

test_a_slab_does_not_take_the_class_of_its_first_object() {
   irmem-run -o profile census-classes
   expect_profile profile 'type_names as $names | [snapshots[0].rows[] | [$names[.[0]], .[4], .[5]]
      | select(.[0] | IN("Parameter", "Function", "Target"))] | sort' \
      "[[\"Parameter\",1,$((56 + word))],[\"Target\",1,$((3000 + 2 * word))]]"
}

run_test "$@"
