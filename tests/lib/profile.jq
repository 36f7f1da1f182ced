# Questions to a profile, given as the array of its records. They follow docs/profile-format.md
# and share no code with irmem-report, so that they judge the recorder independently.

def records($name): map(select(.record == $name));
def header: .[0];
def snapshots: records("snapshot");
def complete: records("end") | length == 1 and .[0].complete;

# There is a snapshot, and in each the rows add up to the live heap.
def balanced:
  snapshots | length > 0 and all(.heap_bytes == ([.rows[] | .[5] + .[6]] | add // 0));

# The rows of one kind of definition, indexed by id.
def table($name):
  reduce (records($name)[] as $record
          | foreach $record.rows[] as $row ({next: $record.first};
              if ($row | length) == 1 then {next: (.next + $row[0])}
              else {id: .next, next: (.next + if $name == "stacks" then ($row | length) - 1 else 1 end)} end;
              select(.id) | .id as $id
              | if $name != "stacks" then [$id, $row]
                else range(1; $row | length) as $i | [$id + $i - 1, [if $i == 1 then $row[0] else $id + $i - 2 end, $row[$i]]] end))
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
