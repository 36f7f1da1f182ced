# shellcheck shell=bash disable=SC2154,SC2016
export SHADERS=small LIBGL_ALWAYS_SOFTWARE=1

run='records("run_findings")[-1]'
shaders='(shader_rows | group_by(.id) | map(last))'
# As {call, name, label, hashes, is_job, peak}.
compiles='(reduce records("compiles")[] as $record ([]; .[:$record.first - 1] + $record.rows)
   | map({call: .[0], name: .[2], "label": .[3], hashes: .[4], is_job: (.[6] == 1), peak: .[8]}))'

# finding RULE: prints a filter for that finding of the run.
finding() {
   echo "($run.findings[] | select(.rule == \"$1\"))"
}

# profile NAME SCRIPT DRIVER [LOADER_OPTION]...: the loader's output goes to NAME.out.
profile() {
   "$root/scripts/$2" "${@:3}" -- irmem-run -o "$1" >"$1.out"
}

# loader_count NAME WHAT
loader_count() {
   sed -n "s/^$2: //p" "$1.out"
}

# expect_all_judged NAME COUNT
expect_all_judged() {
   expect_profile "$1" "[complete, $run.made.shaders, $run.shaders,
      ($shaders | map(select(.judged and .source_hash)) | length), ([$run.findings[].partial] | any)]" \
      "[true,$2,$2,$2,false]"
}

# expect_same_waste NAME OTHER: in sum, and shader by shader. Keeping a shader is retained-ir itself,
# and what only a whole census finds is charged only to a shader that is still there.
expect_same_waste() {
   local waste="[($run.findings | map(select(.rule | test(\"builtin|dead-ir|symbol|duplicate|sparse\"))
      | [.rule, .status, .count, .bytes, .shaders])),
      ($shaders | map([.source_hash, .stage, (.findings | del(.[\"retained-ir\", \"leak\", \"abandoned\"]))]) | sort)]"
   expect_profile "$2" "$waste" "$(query "$1" "$waste")"
}

# expect_heavy_to_lead SCRIPT DRIVER
expect_heavy_to_lead() {
   SHADERS=heavy profile heavy "$1" "$2" --label --delete-at-once --threads 4
   expect_profile heavy "$compiles | max_by(.peak)[\"label\"]" heavy
}

# expect_same_output SCRIPT DRIVER [LOADER_OPTION]...: with irmem as without.
expect_same_output() {
   "$root/scripts/$1" "${@:2}" >bare.out
   profile watched "$@"
   expect_equal "the output" "$(<watched.out)" "$(<bare.out)"
}

# fnv FILE: the 64-bit FNV-1a of its bytes.
fnv() {
   local hash=$((0xcbf29ce484222325)) byte
   for byte in $(od -An -v -tu1 "$1"); do
      hash=$(((hash ^ byte) * 0x100000001b3))
   done
   printf '%016x\n' $hash
}

# vulkan_scene PROFILE DRIVER PROGRAM [ARGUMENT]...: for a program that reads STAGE.spv. With
# KEEP_CACHE set, the driver's caches are on.
vulkan_scene() (
   local stage options=()
   for stage in comp vert frag rgen; do
      [ -e $stage.spv ] ||
         glslangValidator --quiet --target-env vulkan1.2 -o $stage.spv "$root/tests/spans/shaders/scene.$stage"
   done
   # shellcheck source=scripts/lib/drivers.sh
   . "$root/scripts/lib/drivers.sh"
   choose_system "$2"
   use_vulkan_driver "$driver"
   if [ -n "${KEEP_CACHE:-}" ]; then
      unset MESA_SHADER_CACHE_DISABLE MESA_GLSL_CACHE_DISABLE
      # With no folder for it, no thread of the disk cache allocates behind the scene's back.
      export MESA_SHADER_CACHE_DIR=/dev/null/cache RADV_PERFTEST=
      options=(--keep-cache)
   fi
   launcher=(irmem-run "${options[@]}" -o "$1")
   launch "${@:3}"
)
