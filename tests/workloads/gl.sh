#!/usr/bin/env bash
# The shader loader on each GL driver, without irmem.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# load MESA [LOADER_OPTION]... [-- LAUNCHER...]: its output goes to the file "out".
load() {
   "$root/scripts/on-mesa" "$@" >out
}

# expect_driver MESA RENDERER_REGEX
expect_driver() {
   load "$1" --limit 6 --threads 2 --draw
   expect_line out "^renderer: $2"
   expect_line out '^programs: 6$'
}

test_llvmpipe() {
   expect_driver debian llvmpipe
}

test_iris() {
   expect_driver iris 'Mesa Intel.*SKL'
}

test_zink() {
   expect_driver zink 'zink .llvmpipe'
}

test_zink_on_another_mesa() {
   expect_driver zink-26.2.3 'zink .llvmpipe'
   load zink-26.2.3-stripped --limit 1 -- env LD_DEBUG=libs LD_DEBUG_OUTPUT=libraries
   expect_line libraries.* 'calling init: .*/lavapipe-26.2.3-stripped/lib/libvulkan_lvp'
}

test_falling_back_to_llvmpipe_is_an_error() {
   capture iris "$root/scripts/on-mesa" iris --limit 1 -- env -u LD_PRELOAD LIBGL_ALWAYS_SOFTWARE=1
   expect_equal "the status" "$status" 1
   expect_line iris.err 'the renderer is llvmpipe'
}

run_test "$@"
