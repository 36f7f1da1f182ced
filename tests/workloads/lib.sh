# shellcheck shell=bash
# shellcheck disable=SC2154

# expect_heavy_peak WORKLOAD SCRIPT DRIVER: the set's heavy program needs 20 MB more resident memory
# than its first small one. The loader's output goes to the file "out".
expect_heavy_peak() {
   local folder name added_kb
   folder=$("$root/scripts/workload" "$1")
   for name in early-00 heavy; do
      mkdir "$name"
      cp "$folder/$name".* "$name"
      SHADERS=./$name "$root/scripts/$2" "$3" -- time --format %M --output "$name.kb" >out
   done
   added_kb=$(($(<heavy.kb) - $(<early-00.kb)))
   [ "$added_kb" -ge 20000 ] || fail "the heavy program adds only $added_kb kB to the peak"
}
