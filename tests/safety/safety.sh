# shellcheck shell=bash
# What the safety tests share.
# shellcheck source=tests/lib/script.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/script.sh"

# alike COMMAND...: runs it bare and then under irmem-run, into the file "profile". Its output and
# exit status must be the same. irmem's own lines are left in profiled.err.
alike() {
   capture bare "$@"
   local bare_status=$status
   [[ $status != 9[89] ]] || fail "the host is wrong even without irmem: $(cat bare.err)"
   capture profiled irmem-run -o "${output:-profile}" "$@"
   [ "$status" = "$bare_status" ] ||
      fail "the exit status is $status with irmem and $bare_status without: $(cat profiled.err)"
   diff bare.out profiled.out || fail "irmem changed the output"
   sed -E '/^(irmem(-run)?|N?IR MEM):/d' profiled.err | diff bare.err - ||
      fail "irmem changed the error output"
}

# preload LIBRARY...: by its bare name, so that each process takes the one of its own width.
preload() {
   local library
   for library; do
      LD_LIBRARY_PATH+=:${library%/*}
   done
   export LD_PRELOAD=${1##*/}
}

# need_library NAME: leaves its path in $library.
need_library() {
   library=$(cc -print-file-name="$1")
   [ -e "$library" ] || skip "$1 is not installed"
}

use_jemalloc() {
   need_library libjemalloc.so.2
   preload "$library"
}

expect_whole() {
   expect_profile "$1" '[complete, balanced]' '[true,true]'
}

# survives CASE [ARGUMENT...]: the host is unharmed, and leaves a complete profile that adds up.
survives() {
   alike safety-host "$@"
   expect_equal "the exit status" "$status" 0
   expect_whole profile
}

# expect_kept 'FUNCTION CALLER...' BLOCKS BYTES [PROFILE]
expect_kept() {
   expect_profile "${4:-profile}" "kept_through(\"$1\" / \" \")" "[$2,$3]"
}
