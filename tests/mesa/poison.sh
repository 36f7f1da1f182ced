#!/usr/bin/env bash
# The checked library overwrites each block that it calls abandoned. A driver must then still give
# the same code, or the same pixels.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# These make each driver print its code, in which only addresses differ from run to run.
export INTEL_DEBUG=vs,fs,cs AMD_DEBUG=vs,ps,cs,nir,asm,stats RADV_DEBUG=shaders NAK_DEBUG=print
export IR3_SHADER_DEBUG=disasm AGX_MESA_DEBUG=shaders GALLIUM_THREAD=0 SHADERS=large
export MESA_SHADER_CACHE_DISABLE=true FD_MESA_DEBUG=serialc

# output SCRIPT DRIVER [LOADER_OPTION]... [-- LAUNCHER...]: sorted, since threads take turns.
# AGX follows some addresses with their value as a float.
output() {
   "$root/scripts/$1" "${@:2}" >output.raw 2>&1 || return
   sed -E '/^(irmem|N?IR MEM)/d; s|0x[0-9a-f]{9,}( /\* [^*]* \*/)?||g' output.raw | sort
}

# expect_the_same SCRIPT DRIVER [LOADER_OPTION]...
expect_the_same() {
   output "$@" --limit 1 >bare
   grep -q '^checksum' bare || (($(wc -l <bare) > 100)) || fail "the driver has shown no result"
   IR_MEM_POISON=1 output "$@" --limit 1 -- irmem-run -o profile >poisoned
   cmp bare poisoned || fail "the output differs: $(diff bare poisoned | head)"
   expect_profile profile 'table("compiles")[1:] | any(.[12] > 0)' true
}

test_poison_on_iris() {
   expect_the_same on-mesa iris
   expect_profile profile 'table("compiles")[1:] | any(.[13] > 0)' true
}

test_poison_on_llvmpipe() { expect_the_same on-mesa debian --draw; }
test_poison_on_zink() { expect_the_same on-mesa zink --draw; }
test_poison_on_radv() { expect_the_same on-vulkan radv; }
test_poison_on_anv() { expect_the_same on-vulkan anv; }
test_poison_on_lavapipe() { expect_the_same on-vulkan lavapipe --dispatch; }

test_poison_on_llvmpipe_of_sid() { expect_the_same on-mesa llvmpipe-sid --draw; }
test_poison_on_zink_of_sid() { expect_the_same on-mesa zink-sid --draw; }
test_poison_on_iris_of_sid() { expect_the_same on-mesa iris-sid; }
test_poison_on_radeonsi_of_sid() { expect_the_same on-mesa radeonsi-sid; }
test_poison_on_freedreno_of_sid() { expect_the_same on-mesa freedreno-sid; }
test_poison_on_asahi_of_sid() { expect_the_same on-mesa asahi-sid; }
test_poison_on_radv_of_sid() { expect_the_same on-vulkan radv-sid; }
test_poison_on_anv_of_sid() { expect_the_same on-vulkan anv-sid; }
test_poison_on_nvk_of_sid() { expect_the_same on-vulkan nvk-sid; }
test_poison_on_turnip_of_sid() { expect_the_same on-vulkan turnip-sid; }
test_poison_on_honeykrisp_of_sid() { expect_the_same on-vulkan honeykrisp-sid; }

run_test "$@"
