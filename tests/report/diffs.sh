#!/bin/bash
# Did my patch help? Diffs and budgets of compiles, on toy_driver.c and on real drivers.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

# toy PROFILE CHANGE THREADS [LENGTH...]
toy() {
   local lengths=("${@:4}")
   [ $# -gt 3 ] || lengths=({100..730..10})
   TOY=$2 irmem-run -o "$1" toy-runner "$3" "${lengths[@]}" 2>log || fail "$(cat log)"
}

# expect_shared FILTER EXPECTED BEFORE AFTER [OPTION...]
expect_shared() {
   expect_json ".diff.shared_compiles | $1" "$2" --diff "${@:3}"
}

# expect_equal_runs BEFORE AFTER
expect_equal_runs() {
   expect_shared '[.count > 0, .lost, .gained, (.peak_bytes, .kept_bytes, .allocations | .helped, .hurt)]' \
      '[true,0,0,0,0,0,0,0,0]' "$1" "$2"
   expect_status 0 --write-budget "$1.json" "$1"
   expect_status 0 --budget "$1.json" "$2"
}

# expect_regression BEFORE AFTER REGEX: it fails the budget, and the first screen matches.
expect_regression() {
   expect_status 0 --write-budget "$1.json" "$1"
   expect_status 1 --budget "$1.json" --diff "$1" "$2"
   expect_line run.err 'compiles (peak|kept)_bytes sum is .* over its budget'
   head -n 24 run.out >screen
   expect_line screen "$3"
}

test_order_and_threads_change_nothing() {
   toy one '' 1
   toy reversed '' 1 {730..100..10}
   toy four '' 4
   toy again '' 4
   expect_equal_runs one reversed
   # More threads do raise the heap's peak and what a census meets, and nothing else.
   expect_shared '[.peak_bytes, .kept_bytes, .allocations | .helped + .hurt]' '[0,0,0]' one four
   expect_status 0 --budget <(jq 'del(.peak_heap_bytes, .types)' one.json) four
   expect_equal_runs four again
   # The builtins and the table did move, and only the sums over the sites tell so.
   expect_shared '.kept_bytes | [.change, .within_noise > 1]' '[0,true]' one reversed
   jq -c 'select(.record != "compile_keeps")' one >old-one
   jq -c 'select(.record != "compile_keeps")' reversed >old-reversed
   expect_shared '.kept_bytes | [.helped > 0, .hurt > 0]' '[true,true]' old-one old-reversed
}

# Each thread does one compile, and the main thread, whose stacks differ, does the largest.
test_a_thread_with_few_compiles() {
   toy run '' 4 730 100 110 120
   expect_status 0 --write-budget budget.json run
   expect_equal 'the largest compile in tens of kB, and the threads' \
      "$(jq -c '[(.compiles.peak_bytes.max / 10000 | floor), (.comment | test("4 threads"))]' budget.json)" \
      '[43,true]'
}

# The shaders get ever longer, and one thread still has the longest when the other one ends.
test_another_threads_shader_is_no_growth() {
   local change lengths=() i
   for i in {8..79}; do
      lengths+=($((4 ** (i / 16) * 4)))
   done
   for change in stalled-compile stalled-delete; do
      toy "$change" "$change" 2 "${lengths[@]}" 2000
      expect_json 'rule("growth").status' clean "$change"
   done
}

test_regressions_fail_the_budget_and_are_named() {
   local change cause
   toy before '' 4
   while read -r change cause; do
      toy "$change" "$change" 4
      expect_regression before "$change" "$cause"
   done <<'EOF'
leak kept bytes, \+[0-9]+ kB is under nir_opt_copies
liveness kept bytes, \+[0-9]+ kB is under nir_opt_liveness
double peak bytes, \+15.9 MB is under nir_lower_to_registers
three peak bytes, \+[0-9]+ kB is under nir_lower_to_registers
larger ^Kept toy_instr: the same 26,560, each 16 bytes larger
EOF
   expect_shared '.types[0] | [.type, (.kept_bytes | .count.after, .by_count, .by_size)]' \
      '["toy_instr",26560,0,424960]' before larger
   expect_shared '.passes[0] | [.pass, .kept_bytes.change]' '["nir_opt_copies",431104]' before leak
}

test_helped_and_hurt_are_counted() {
   toy before '' 1
   toy after larger 1
   expect_shared '.kept_bytes | [.change, .affected.change, .helped, .hurt, (.hurt_by | .min, .median, .max)]' \
      '[424960,424960,0,64,1600,6720,11680]' before after
   expect_shared '.kept_bytes | [.helped, .hurt, .compiles[0].index, .compiles[0].bytes.change]' \
      '[64,0,64,-11680]' after before

   irmem-report --diff before --format commit -o message after
   expect_line message '^total kept bytes in shared compiles: [0-9]+ -> [0-9]+ \(7\.[0-9]{2}%\)$'
   expect_line message '^HURT: 64$'
   expect_line message '^HURT stats \(abs\) min: 1600 max: 11680 median: 6720$'
   expect_line message '^LOST:   0$'
   expect_no_line message '.{73}'
   irmem-report --diff after --format commit -o message before
   expect_line message '^helped: 64$'
}

# One shader that changes is no noise, even where the order has changed too.
test_a_lone_change_is_counted() {
   toy before '' 4
   toy again '' 4
   jq -c 'if .record == "compiles" then .rows[40][8] += 50000 else . end' again |
      jq -c 'select(.record != "compile_peak")' >after
   expect_shared '.peak_bytes | [.helped, .hurt, .compiles[0].index]' '[0,1,41]' before after
}

test_a_driver_that_shares_shaders() {
   sample=$samples/ledger-v2.jsonl
   # Whichever program comes first compiles the shader that the two share.
   # shellcheck disable=SC2016
   local links='def link($hash; $job; $kept): ["glLinkProgram", "program", 1, "", [$hash], 1, $job, 1, 90000, $kept, 99, 1];
      select(.record != "compile_peak" and (.record != "compiles" or .first == 1)) | on("compiles"; .rows ='
   edit before "$links"' [link("a"; 0; 80000), link("a"; 1; 0), link("b"; 0; 20000)])'
   edit after "$links"' [link("b"; 0; 80000), link("b"; 1; 0), link("a"; 0; 20000)])'
   edit in-order "$links"' [link("a"; 0; 20000), link("a"; 1; 0), link("b"; 0; 80000)])'
   expect_shared '.kept_bytes | [.helped, .hurt, .within_noise]' '[0,0,2]' before after
   expect_shared '.kept_bytes | [.helped, .hurt, .within_noise]' '[1,1,0]' before in-order
   expect_status 0 --write-budget budget.json --diff after before
   expect_line run.out "compiles depend on their order"
   expect_no_line budget.json sum_tolerance
}

test_an_improvement_passes() {
   local heavy=(1210 1220 1230 1240 1250 1260 1270 2000)
   toy before '' 1 "${heavy[@]}"
   toy after better 1 "${heavy[@]}"
   toy worse better,three 1 "${heavy[@]}"
   expect_status 0 --check=blow-up --write-budget budget.json before
   expect_status 1 --check=blow-up after
   expect_status 0 --check=blow-up --diff before --budget budget.json after
   expect_status 1 --check=blow-up --diff after worse

   # Bytes may move to a type while the compiles get smaller, and only then.
   jq '.types.untyped.total_bytes = 0 | .snapshot = "peak"' budget.json >types.json
   expect_status 0 --budget types.json after
   expect_status 1 --budget types.json before
}

test_other_shaders() {
   toy before '' 1 100 200 200 300
   toy after '' 1 200 300 400
   expect_shared '[.count, .lost, .gained, .peak_bytes.helped]' '[2,2,1,0]' before after
   expect_status 0 --write-budget budget.json before
   expect_status 3 --budget budget.json --diff before after
   expect_line run.err 'the budget is for other shaders'
   expect_line run.out '^GAINED 1 compile: glCompileShader [0-9a-f]{16}\.$'
}

test_limits_on_compiles() {
   local expected section
   toy run '' 1
   while read -r expected section; do
      echo "{\"version\": 1, \"compiles\": $section}" >budget.json
      expect_status "$expected" --budget budget.json run
   done <<'EOF'
0 {"kept_bytes": {"median": 61000, "max": 106000}}
1 {"kept_bytes": {"median": 60000}}
1 {"kept_bytes": {"max": 105000}}
1 {"peak_bytes": {"sum": 10000000}}
0 {"peak_bytes": {"sum": 10000000}, "sum_tolerance_percent": 100}
3 {"peak_bytes": {"sum": 1}, "sources": "0"}
2 {"peak_bytes": {"mean": 1}}
2 {"peak_bytes": {"sum": -1}}
2 {"allocations": {"sum": 1}}
2 {}
EOF
   echo '{"version": 1, "compiles": {"peak_bytes": {"max": 100000000}}}' >budget.json
   expect_status 3 --budget budget.json "$sample"
   expect_status 3 --budget budget.json "$samples/ledger-v2.jsonl"
}

test_a_folder_on_each_side() {
   mkdir old new empty
   toy old/a.irmem '' 1 {100..730..10}
   toy old/b.irmem '' 1 {740..1370..10}
   toy new/irmem.out.1 leak 1 {100..1370..20}
   toy new/irmem.out.2 leak 1 {110..1370..20}
   gzip old/b.irmem
   echo 'a log' >new/log.txt
   expect_shared '[.count, .lost, .gained, .kept_bytes.helped, .kept_bytes.cause.function]' \
      '[128,0,0,0,"nir_opt_copies"]' old/ new
   expect_status 0 --write-budget budget.json old
   expect_status 1 --budget budget.json new
   expect_refusal 'empty has no profile' --diff empty new
   echo damaged >new/c.irmem
   expect_refusal 'new/c.irmem' --diff old new
}

# real PROFILE THREADS mesa|vulkan DRIVER
real() {
   SHADERS=small "$root/scripts/on-$3" "$4" --limit 16 --delete-at-once --threads "$2" -- \
      irmem-run -o "$1" >log 2>&1 || fail "$(cat log)"
}

test_iris() {
   real before 4 mesa iris
   real again 4 mesa iris
   INTEL_DEBUG=no16 real narrow 4 mesa iris
   expect_equal_runs before again
   # That option also makes each context larger.
   jq 'del(.peak_heap_bytes)' before.json >compiles.json
   expect_status 0 --budget compiles.json --check=blow-up,churn,sparse-slab --diff before narrow
   expect_shared '.peak_bytes | [.helped > 0, .hurt]' '[true,0]' before narrow
   expect_regression narrow before 'jobs of glLinkProgram'
}

test_radv() {
   real before 4 vulkan radv
   real again 4 vulkan radv
   RADV_DEBUG=shaderstats real statistics 4 vulkan radv
   expect_equal_runs before again
   expect_regression before statistics 'vkCreate[A-Za-z]*Pipelines'
}

run_test "$@"
