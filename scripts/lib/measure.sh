# shellcheck shell=bash
# Timing and verdicts for scripts/bench. Figures are kept in files in the working folder.

met=0 missed=0 skipped=0

# measure NAME COMMAND...: adds the wall time and the peak resident memory of one run to NAME's.
# $setup can hold a script that prepares a driver, and that runs what follows it.
setup=(env)
measure() {
   if ! "${setup[@]}" time --format '%e %M' --output figures "${@:2}" >/dev/null 2>log; then
      echo "bench: this failed: ${setup[*]} ${*:2}" >&2
      cat log >&2
      exit 2
   fi
   awk '{ print $1, $2 * 1024 / 1e6 }' figures >>"$1.runs"
}

calculate() {
   awk "BEGIN { printf \"%.4f\", ($1) }"
}

median() {
   cut -d' ' -f"$2" "$1.runs" | sort -g |
      awk '{ all[NR] = $1 } END { print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'
}

seconds() {
   median "$1" 1
}

megabytes() {
   median "$1" 2
}

# show LABEL NAME [PEER]: a row of figures, with the time as a multiple of the peer's.
show() {
   local times
   mapfile -t times < <(cut -d' ' -f1 "$2.runs" | sort -g)
   printf '  %-36s %7.2f s (%.2f to %.2f) %6.0f MB' \
      "$1" "$(seconds "$2")" "${times[0]}" "${times[-1]}" "$(megabytes "$2")"
   [ $# -lt 3 ] || printf '  %5.2fx' "$(calculate "$(seconds "$2") / $(seconds "$3")")"
   echo
}

# target LABEL EXPRESSION COMPARISON LIMIT
target() {
   local value verdict=MISSED
   value=$(calculate "$2")
   if [ "$(calculate "$value $3 $4")" = 1.0000 ]; then
      verdict=met
      met=$((met + 1))
   else
      missed=$((missed + 1))
   fi
   printf '  %-7s %s: %.3f (target %s %s)\n' $verdict "$1" "$value" "$3" "$4"
}

skip_target() {
   skipped=$((skipped + 1))
   printf '  %-7s %s\n' skipped "$1"
}

# Fails if a target was missed.
summarise() {
   printf '\n%d met, %d missed, %d skipped\n' $met $missed $skipped
   [ $missed -eq 0 ]
}
