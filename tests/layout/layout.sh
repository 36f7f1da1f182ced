#!/usr/bin/env bash
# The folders depend on one another in one direction, as docs/architecture.md says.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# Each folder may include itself and those before it. Folders joined by | may include one another.
recorder=(state stacks heap api census decode holders rules write looks process assert hooks preload)
reader=(model symbols load rules verdict views emit page)

# wrong_includes FOLDER ALLOWED_REGEX
wrong_includes() {
   grep -rE '^# *include *("[^"]*/|<(recorder|reader|shared)/)' --include='*.[ch]' --exclude-dir=node_modules "$1" |
      grep -vP "#include \"(?!.*\.\./)($2)" || true
}

# expect_order HALF FOLDER...
expect_order() {
   local allowed=shared/ folders folder
   for folders in "${@:2}"; do
      allowed+="|$1/($folders)/"
      for folder in ${folders//|/ }; do
         expect_equal "what $1/$folder/ should not include" \
            "$(wrong_includes "$root/irmem/$1/$folder" "$allowed")" ""
      done
   done
   expect_equal "the folders of $1/" \
      "$(find "$root/irmem/$1" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)" \
      "$(printf '%s\n' "${@:2}" | tr '|' '\n' | sort)"
}

test_includes_follow_the_order_of_the_folders() {
   expect_equal "what shared/ should not include" "$(wrong_includes "$root/irmem/shared" shared/)" ""
   expect_order recorder "${recorder[@]}"
   expect_order reader "${reader[@]}"
   # These two are Mesa's, whose sources expect them from ralloc.h.
   expect_equal "what ralloc/ should not include" \
      "$(wrong_includes "$root/ralloc" 'util/macros\.h|main/compiler\.h')" ""
}

test_a_wrong_include_is_noticed() {
   local header
   for header in '"recorder/state/state.h"' '<recorder/state/state.h>' '"../state/state.h"' \
      '"recorder/heap/../state/state.h"'; do
      echo "#include $header" >wrong.c
      [ -n "$(wrong_includes . 'shared/|recorder/heap/')" ] || fail "$header was not"
   done
}

test_no_structure_name_is_defined_twice() {
   grep -rhoP '\b(struct|union|enum) \K[a-z_]+ \{' --include='*.[ch]' --exclude-dir=node_modules \
      "$root"/{irmem,tools} >names
   expect_line names '^graph '
   expect_equal "the names that are defined twice" "$(sort names | uniq -d)" ""
}

test_census_and_rules_know_no_compiler() {
   grep -riE '\b(gl|glsl|nir|mesa|vulkan|vk)(\b|_)|ir_variable' "$root"/irmem/recorder/{census,rules} >found ||
      [ $? = 1 ]
   expect_equal "what they know" "$(cat found)" ""
}

run_test "$@"
