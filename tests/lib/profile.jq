# Questions to a profile, given as the array of its records. They follow docs/profile-format.md
# and share no code with irmem-report, so that they judge the recorder independently.

def plain_records($name): map(select(.record == $name));

# Turns the steps in one column of a table into ids.
def add_up($column): [foreach .[] as $row (0; . + $row[$column]; . as $id | $row | .[$column] = $id)];

def absolute:
  if .relative | not then .
  elif .record == "totals" then (.sites, .carved) |= add_up(0)
  elif .record == "rare_totals" then .rows |= add_up(0)
  elif .record | IN("snapshot", "ledger", "compile_peak") then .rows |= add_up(1)
  else . end;

def records($name): plain_records($name) | map(absolute);

# Each row of the `shaders` records, as an object.
def shader_rows:
  [plain_records("shaders")[] | . as {$keys, $rules} | .rows[]
   | ([$keys, .[:$keys | length]] | transpose | map(select(.[1] != null) | {(.[0]): .[1]}) | add)
     + {findings: ([$rules, .[$keys | length:-1]] | transpose | map(select(.[1] != 0) | {(.[0]): .[1]}) | add // {})}
     + .[-1]];

def header: .[0];
def snapshots: records("snapshot");
def complete: records("end") | length == 1 and .[0].complete;

# There is a snapshot, and in each the rows add up to the live heap.
def balanced:
  snapshots | length > 0 and all(.heap_bytes == ([.rows[] | .[5] + .[6]] | add // 0));

# [id, [caller, frame]] for each stack that a record defines.
def stacks_in:
  foreach .rows[] as $row ({next: .first, path: []};
    if $row | type == "number" then .id = null | .next += $row
    else .id = .next
      | .path = if $row[-1] < 0 then $row[1:-1] + .path[$row[-1]:] else $row[1:] end
      | .next += (.path | length) end;
    select(.id) | range(.path | length) as $i
    | [.id + $i, [if $i == 0 then .id - $row[0] else .id + $i - 1 end, .path[$i]]]);

# [id, [stack, region, thread]] for each site.
def sites_in:
  foreach .rows[] as $row ({next: .first, site: [0, 0, 0]};
    if $row | type == "number" then .id = null | .next += $row
    else .id = .next | .next += 1
      | .site = [.site[0] + $row[0]] + if $row[1] then $row[1:] else .site[1:] end end;
    select(.id) | [.id, .site]);

# The rows of one kind of definition, indexed by id.
def table($name):
  reduce (plain_records($name)[]
          | if $name == "stacks" then stacks_in elif $name == "sites" then sites_in
            else .first as $first | .rows | to_entries[] | [$first + .key, .value] end)
    as [$id, $row] ([null]; .[$id] = $row);

# A snapshot's rows as {type, count, bytes, stack}. A stack lists functions from the
# innermost, with "?" for one that has no name and "<cut>" where it was cut.
def rows_of($snapshot):
  table("sites") as $sites
  | table("stacks") as $stacks
  | (reduce (records("symbols")[] | .rows[]) as $row ([["<cut>"]]; .[$row[0]] = [$row[1][][0]]))
    as $names
  | $snapshot.rows
  | map({
      type: .[0],
      count: .[4],
      bytes: (.[5] + .[6]),
      stack: [$sites[.[1]][0] // 0 | while(. > 0; $stacks[.][0]) | ($names[$stacks[.][1]] // ["?"])[]]
    });

def live: rows_of(snapshots[-1]);

# [blocks, bytes] that are live and came through these functions, given from the innermost with no
# other between them. Parameter lists are ignored.
def through($functions):
  map(select(.stack | map(split("(")[0]) | index($functions)))
  | [(map(.count) | add // 0), (map(.bytes) | add // 0)];

def kept_through($functions): live | through($functions);

# The ledger's latest record for a reason, with its rows in the form of a snapshot's.
def ledger($reason):
  records("ledger") | map(select(.reason == $reason))[-1] | .rows |= map(.[:2] + [0, 0] + .[2:] + [0]);
def kept_in($reason; $functions): rows_of(ledger($reason)) | through($functions);

def run_finding($rule): records("run_findings")[-1].findings[] | select(.rule == $rule);

def largest: snapshots | max_by(.heap_bytes);
def at_exit($rule): snapshots[-1].findings[] | select(.rule == $rule);

def type_names: reduce records("type")[] as $type ([]; .[$type.id] = $type.name);

# An object from each type's name to its count in the largest snapshot.
def type_counts:
  type_names as $names | reduce largest.rows[] as $row ({}; .[$names[$row[0]]] += $row[4]);

# The largest snapshot's rows as {type, count, bytes, stack}, without those that only have names.
def typed_rows:
  type_names as $names | rows_of(largest) | map(select(.count > 0) | .type |= $names[.]);
