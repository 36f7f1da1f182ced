#!/usr/bin/env bash
# The folders depend on one another in one direction, as docs/architecture.md says.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# Each folder may include itself and those before it.
in_process=(base ledger record census decode check runtime assert attach)
afterwards=(base model symbols load report)

# wrong_includes FOLDER ALLOWED_REGEX
wrong_includes() {
   grep -rE '^#include "[a-z_]+/' --include='*.[ch]' --exclude-dir=node_modules "$1" |
      grep -vE "#include \"($2)" || true
}

# expect_order EXTRA_REGEX FOLDER...
expect_order() {
   local allowed=$1 folder
   for folder in "${@:2}"; do
      allowed+="|$folder/"
      expect_equal "what $folder/ should not include" "$(wrong_includes "$root/irmem/$folder" "$allowed")" ""
   done
}

test_includes_follow_the_order_of_the_folders() {
   expect_order base/ "${in_process[@]}"
   expect_order 'check/table\.h' "${afterwards[@]}"
   expect_equal "the folders" "$(find "$root/irmem" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)" \
      "$(printf '%s\n' "${in_process[@]}" "${afterwards[@]}" include | sort -u)"
   # These two are Mesa's, whose sources expect them from ralloc.h.
   expect_equal "what ralloc/ should not include" \
      "$(wrong_includes "$root/ralloc" 'util/macros\.h|main/compiler\.h')" ""
}

test_a_wrong_include_is_noticed() {
   echo '#include "runtime/state.h"' >wrong.c
   [ -n "$(wrong_includes . 'base/|record/')" ] || fail "it was not"
}

test_census_and_rules_know_no_compiler() {
   grep -riE --exclude=table.h '\b(gl|glsl|nir|mesa|vulkan|vk)(\b|_)|ir_variable' "$root"/irmem/{census,check} >found || true
   expect_equal "what they know" "$(cat found)" ""
}

run_test "$@"
