#!/bin/bash
# The list of findings: who is blamed, what is advised, what adds up, and what is accepted.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

# leak SITE TYPE BYTES: a filter that makes one such block leak.
leak() {
   echo "snapshot(2; rule(\"leak\"; .status = \"found\" | .count = 1 | .bytes = $3
      | .groups = [{type: $2, site: $1, count: 1, bytes: $3}]))"
}

# Site 6 is libc under libX11, called from main.
with_x11='on("module"; ., (select(.id == 2) | (.id = 3 | .path = "/lib/libX11.so.6"), (.id = 4 | .path = "/lib/libc.so.6")))
   | on("frames"; .rows += [[3, 80], [4, 96]]) | on("stacks"; .rows += [[1, 13], [16, 14]]) | on("sites"; .rows += [[17, 0]])'

test_a_leak_in_a_third_library_names_it() {
   edit leaky "$with_x11 | $(leak 6 1 600)"
   expect_json 'rule("leak") | [.fix, .library, .by_site[0].application_frame.function]' \
      '["library","libX11.so.6","main"]' leaky
   expect_status 0 --all leaky
   expect_line run.out '^4  libX11.so.6  leak '
   expect_line run.out 'libX11.so.6 allocated them for main \(main.cpp:50\)'
   expect_line run.out '^ +all from libX11.so.6, under main \(main.cpp:50\)$'
}

test_each_finding_shows_the_application() {
   expect_json '[.findings[] | select(.status == "found") | .by_site[0].application_frame.location] | unique' \
      '["retrace/main.cpp:50:3"]' "$sample"
   edit stripped 'on("symbols"; .rows |= .[:1])'
   expect_status 0 stripped
   expect_line run.out '^ +all from swrast_dri.so, under main \(main.cpp:50\)$'
   expect_no_line run.out '\+0x'
   expect_status 0 --all stripped
   expect_line run.out 'swrast_dri.so\+0x'
}

test_no_byte_is_in_two_findings() {
   # The shader with the sparse slabs and the spare copy is leaked.
   edit leaky "$(leak 2 3 96000) | snapshot(2; .rows += [[3, 2, 1, 0, 1, 96000, 0]] | .heap_bytes += 96000)"
   expect_json '[([.findings[].bytes // 0] | add), .findings[0].rule, rule("sparse-slab").overlap]' \
      '[97300,"leak",{"rule":"leak","bytes":94000}]' leaky
   echo '{"version": 1, "findings": {"sparse-slab": {"bytes": 90000}}}' >budget.json
   expect_status 1 --budget budget.json leaky
   edit apart "$(leak 3 1 600)"
   expect_json '[.findings[].overlap | values]' '[]' apart
}

test_what_was_forgotten_is_the_applications() {
   edit forgetful 'on("type"; ., (select(.id == 4) | .id = 5 | .name = "program" | .kind = "object"))
      | on("run_findings"; .findings += [{rule: "forgotten-object", status: "found", count: 2, bytes: 95000,
         groups: [{type: 5, site: 2, count: 2, bytes: 95000, path: ["program 1", "made again"]}]}])'
   expect_json '[(.findings[0] | .rule, .fix, .summary), rule("sparse-slab").overlap.rule]' \
      '["forgotten-object","application","2 programs","forgotten-object"]' forgetful
   expect_status 1 --check=forgotten-object forgetful
   expect_line run.out '^ +program 1: made again$'
   expect_line run.out '^ +2 made by main \(main.cpp:50\)$'
}

test_kinds_of_saving_stand_apart() {
   sample=$samples/ledger-v2.jsonl
   edit busy 'on("totals"; .sites[1] = [2, 600, 90000000, 600, 590]) | on("end"; .allocated_bytes = 91000000)'
   expect_json '[.findings[] | select(.status == "found") | [.rule, .saves, .bytes]]' \
      '[["unused-builtin","heap",6000],["churn","time",90000000]]' busy
   expect_status 0 busy
   expect_line run.out '^What to change for speed +allocated$'
}

test_advice_fits_the_mesa_at_hand() {
   local release type path expected unexpected
   while read -r release type path expected unexpected; do
      edit dead "on(\"snapshot\"; .compiler = \"Mesa $release\") | snapshot(1; .findings[] |= if .rule | IN(\"dead-ir\", \"unused-builtin\") then
         .status = \"found\" | .count = 1 | .bytes = 9
         | .groups = [{type: $type, site: 1, count: 1, bytes: 9, path: [\"${path//+/ }\"]}] else . end)"
      irmem-report --format json dead | jq -r '.findings[] | select(.rule | IN("dead-ir", "unused-builtin")).advice' >advice
      expect_line advice "$expected"
      expect_no_line advice "$unexpected"
   done <<'END'
22.3.6 2 symbol+table reparent_ir nir_sweep
22.3.6 2 symbol+table symbol.table linear
26.2.3 2 gl_shader linear.context reparent_ir|symbol.table
26.2.3 3 nir_shader nir_sweep reparent_ir|symbol.table|serialized
END
   edit vulkan 'on("module"; .path |= sub("swrast_dri"; "libvulkan_radeon"))'
   expect_json 'rule("sparse-slab").advice | [test("both"), test("pipeline keeps .* serialized")]' '[true,true]' vulkan
}

test_written_suppressions_accept_only_today() {
   local rules=--check=leak,unused-builtin,duplicate-ir,sparse-slab
   edit leaky "$with_x11 | $(leak 6 1 600)"
   expect_status 1 $rules leaky
   expect_status 0 --write-suppressions accepted.json leaky
   expect_status 0 --write-suppressions accepted.json leaky
   expect_status 0 $rules --suppress accepted.json leaky
   edit other "$with_x11 | $(leak 3 1 600)"
   expect_status 1 $rules --suppress accepted.json other
   expect_equal "the reasons" "$(cat run.err)" "irmem-report: failed: leak found 1 block in 600 bytes"

   expect_status 0 --suppress accepted.json --write-suppressions more.json other
   expect_status 0 $rules --suppress more.json other leaky
   expect_refusal 'one of the inputs' --suppress more.json --write-suppressions more.json other
   cp "$samples/suppressions-v1.json" own.json
   expect_refusal 'will not be overwritten' --write-suppressions own.json other
}

test_a_budget_on_the_peak() {
   sample=$samples/ledger-v2.jsonl
   edit single 'on("sites"; .rows[][2] = 1)'
   expect_status 0 --snapshot peak --write-budget budget.json single
   expect_equal "the budget" "$(jq -c '[.snapshot, .peak_heap_bytes, .types.ir_variable.total_bytes]' budget.json)" \
      '["peak",150000,40000]'
   expect_status 0 --budget budget.json single
   edit shifted 'on("ledger"; select(.reason == "peak" and .final) |= (.rows[0][3] += 5000 | .rows[3][3] -= 5000))'
   expect_status 1 --budget budget.json shifted
   expect_line run.err 'ir_variable total_bytes is 45,000'
   expect_status 3 --budget <(jq 'del(.findings, .compiles)' budget.json) "$samples/profile-v1.jsonl"
   expect_line run.err 'lacks the ledger'
}

test_churn() {
   local habit name
   while read -r habit name; do
      irmem-run -o profile churner "$habit" 2>/dev/null
      expect_json 'rule("churn") | [.status, .fix, .by_name[0].name, .by_site[0].stack[0].function]' \
         "[\"found\",\"application\",\"$name\",\"$habit\"]" profile
      expect_status 1 --check=churn profile
      expect_status 0 --write-suppressions accepted.json profile
      expect_status 0 --check=churn --suppress accepted.json profile
   done <<'END'
append_in_steps grown in small steps
borrow_each_time freed at once
END
   # The third allocates as much as those, and holds it for a while, as a compiler does.
   for habit in append_by_doubling borrow_once build_and_drop; do
      irmem-run -o fixed churner $habit 2>/dev/null
      expect_status 0 --check=churn fixed
   done
   expect_status 1 --check=churn --diff fixed profile
   expect_status 3 --check=churn "$sample"
}

run_test "$@"
