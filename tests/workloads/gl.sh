#!/usr/bin/env bash
# The shader loader on each GL driver, without irmem.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/workloads/lib.sh
. "$root/tests/workloads/lib.sh"

export SHADERS=small

# load MESA [LOADER_OPTION]... [-- LAUNCHER...]: its output goes to the file "out".
load() {
   "$root/scripts/on-mesa" "$@" >out
}

# expect_driver MESA RENDERER_REGEX
expect_driver() {
   load "$1" --limit 6 --threads 2 --repeat 2 --draw --label --delete-at-end --teardown
   expect_line out "^renderer: $2"
   expect_line out '^shaders: 24$'
   expect_line out '^programs: 12$'
   SHADERS=control-flow load "$1" --draw
   expect_line out '^programs: 1$'
   expect_heavy_peak heavy-shaders on-mesa "$1"
}

# calls FUNCTIONS_REGEX [LOADER_OPTION]...: those calls for two programs, as apitrace sees them.
calls() {
   rm -f trace
   LOADER=linked load debian --limit 2 "${@:2}" -- apitrace trace --api egl --output trace 2>err
   apitrace dump --call-nos=no --arg-names=no --color=never trace | grep -E "^($1)\(" | xargs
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

test_oldest_release() {
   expect_driver 17.3.9 .
   expect_line out '^version: .*Mesa 17.3.9'
}

test_newest_release() {
   expect_driver 26.2.3 llvmpipe
   LOADER=linked load 26.2.3 --limit 1
   expect_line out '^version: .*Mesa 26.2.3'
}

test_pixels_depend_on_the_shaders_alone() {
   local expected
   load debian --limit 6 --draw
   expected=$(grep '^checksum: ' out)
   load debian --limit 6 --draw --threads 4 --delete-at-once
   expect_line out "^$expected$"
   LOADER=linked load debian --limit 6 --draw --delete-shaders
   expect_line out "^$expected$"
   load debian --limit 5 --draw
   expect_no_line out "^$expected$"
}

test_options_make_the_calls_that_they_promise() {
   local lives='glDelete(Program|Shader)|glDetachShader|eglDestroyContext|eglTerminate'
   local detach_1='glDetachShader(1, 2) glDetachShader(1, 3)'
   expect_equal "keeping" "$(calls "$lives|glLinkProgram")" 'glLinkProgram(1) glLinkProgram(4)'
   expect_equal "--detach" "$(calls "$lives" --limit 1 --detach)" "$detach_1"
   expect_equal "--delete-at-once" "$(calls "$lives|glLinkProgram" --limit 1 --delete-at-once)" \
      'glDeleteShader(2) glDeleteShader(3) glLinkProgram(1) glDeleteProgram(1)'
   expect_equal "--delete-at-end" "$(calls 'gl(Link|Delete)Program' --delete-at-end)" \
      'glLinkProgram(1) glLinkProgram(4) glDeleteProgram(4) glDeleteProgram(1)'
   expect_equal "--repeat" "$(calls glDeleteProgram --repeat 2)" \
      'glDeleteProgram(1) glDeleteProgram(4)'
   expect_equal "--forget" "$(calls "$lives|glLinkProgram" --limit 1 --repeat 2 --forget)" \
      'glLinkProgram(1) glLinkProgram(4)'
   calls "$lives|glObjectLabel" --teardown --label >made
   expect_line made 'early-00.*late-30.frag.*eglDestroyContext.*eglTerminate'
}

test_falling_back_to_llvmpipe_is_an_error() {
   capture iris "$root/scripts/on-mesa" iris --limit 1 -- env -u LD_PRELOAD LIBGL_ALWAYS_SOFTWARE=1
   expect_equal "the status" "$status" 1
   expect_line iris.err 'the renderer is llvmpipe'
}

run_test "$@"
