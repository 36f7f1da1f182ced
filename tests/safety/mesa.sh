#!/usr/bin/env bash
# Real replays on the system's Mesa.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

export MESA_SHADER_CACHE_DISABLE=true LIBGL_ALWAYS_SOFTWARE=1

# expect_same_pixels RETRACER GLTHREAD. The retracer prints a checksum of every frame.
expect_same_pixels() {
   local trace
   trace=$("$root/scripts/workload" glmark2)
   export mesa_glthread=$2
   local replay=("$1" --benchmark --snapshot-prefix=- --snapshot-format=MD5 "$trace")
   "$root/scripts/with-display" "${replay[@]}" >bare
   "$root/scripts/with-display" irmem-run -o profile "${replay[@]}" >profiled
   [ "$(grep -E '^[0-9A-Fa-f]{32}$' bare | sort -u | wc -l)" -ge 10 ] || fail "too few pictures"
   diff <(grep -v ^Rendered bare) <(grep -v ^Rendered profiled) || fail "irmem changed the pixels"
   expect_whole profile
   expect_profile profile 'records("run_findings")[-1].shaders > 0' true
}

test_same_pixels_glretrace() {
   expect_same_pixels glretrace false
}

test_same_pixels_glretrace_glthread() {
   expect_same_pixels glretrace true
}

test_same_pixels_eglretrace() {
   expect_same_pixels eglretrace false
}

test_same_pixels_eglretrace_glthread() {
   expect_same_pixels eglretrace true
}

test_apitrace_replay() {
   local trace
   trace=$("$root/scripts/workload" piglit-20)
   "$root/scripts/with-display" irmem-run -o profile apitrace replay --benchmark "$trace" >out
   expect_line out '^Rendered 1 frames'
   expect_whole profile
   expect_profile profile 'header.command[0]' apitrace
   expect_whole profile.*
   expect_profile profile.* 'snapshots[-1] | [.shaders, .programs]' '[40,20]'
}

test_shader_sources_only_on_request() {
   "$root/scripts/on-mesa" debian --limit 5 -- irmem-run -o profile
   expect_profile profile 'snapshots[-1].shaders' 10
   expect_no_line profile 'void main'
   "$root/scripts/on-mesa" debian --limit 5 -- irmem-run -o profile --sources
   expect_line profile 'void main'
}

run_test "$@"
