/* For IR_MEM_VERIFY: takes each whole census twice more, once with the summaries and once without,
 * and compares their rows and findings. Neither leaves a trace in the profile. */
#include "recorder/looks/self_checks.h"

#include "recorder/census/not_understood.h"
#include "recorder/census/owners.h"
#include "recorder/census/rows.h"
#include "recorder/decode/decode.h"
#include "recorder/rules/check.h"
#include "recorder/state/message.h"
#include "recorder/state/settings.h"

#include <inttypes.h>

enum {
   MOST_SHOWN = 12
};

/* One figure of a census. It is the full one's less the other's, and so should come to 0. */
struct difference {
   const char *what;
   uint32_t type;
   int64_t count, bytes;
};

struct comparison {
   VECTOR(struct difference) all;
   struct map ids;
   int sign;
};

PER_RUN static struct {
   uint64_t censuses, trees, bytes, differences;
} compared;

static void
add(struct comparison *comparison, uint64_t key, struct difference more)
{
   uint32_t *id = must(map_at(&comparison->ids, hash_add(key, hash_text(more.what)) | 1));

   if (!*id) {
      *must(vector_push(&comparison->all)) = (struct difference){more.what, more.type, 0, 0};
      *id = comparison->all.count;
   }
   comparison->all.items[*id - 1].count += comparison->sign * more.count;
   comparison->all.items[*id - 1].bytes += comparison->sign * more.bytes;
}

static void
add_rows(struct comparison *comparison, const struct graph *graph)
{
   VECTOR(int32_t) records = {0};
   struct rows rows = {0};

   vector_foreach(&graph->units, unit)
      *must(vector_push(&records)) = (int32_t)unit->record;
   rows_sum(&rows, graph, records.items);
   vector_foreach(&rows.all, row) {
      const uint64_t key = hash_add((uint64_t)row->site << 16 | row->type, row->unit);
      add(comparison, key,
          (struct difference){types_owner_kind(row->owner_kind), row->type, (int64_t)row->count,
                              (int64_t)row->bytes});
      add(comparison, key, (struct difference){"names", row->type, 0, (int64_t)row->name_bytes});
   }
   add(comparison, 0,
       (struct difference){"blocks", 0, (int64_t)rows.blocks, (int64_t)graph->overhead_bytes});
   add(comparison, 0,
       (struct difference){"ralloc", 0, graph->parent_units, (int64_t)rows.ralloc_bytes});
   rows_free(&rows);
   vector_free(&records);
}

static void
add_findings(struct comparison *comparison, const struct rule_findings *findings)
{
   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      const struct rule_finding *finding = &findings->rules[rule];
      const char *name = rule_traits(rule)->name;
      add(comparison, hash_text(check_status(finding)),
          (struct difference){name, 0, 1 + finding->units, (int64_t)finding->used_bytes});
      vector_foreach(&finding->groups, group)
         add(comparison,
             hash_add(hash_text(group->name), (uint64_t)group->site << 16 | group->type),
             (struct difference){name, group->type, (int64_t)group->tally.count,
                                 (int64_t)group->tally.bytes});
   }
}

static void
add_census(struct comparison *comparison, struct graph *graph,
           const struct pointer_scan *leak_roots)
{
   VECTOR(struct unit_verdict) verdicts = {0};
   struct rule_findings findings = {0};
   struct holders holders = {0};

   owners_settle(graph, (struct idleness){true, true});
   if (leak_roots)
      holders_find(&holders, graph, leak_roots, false);
   must(vector_reserve(&verdicts, graph->units.count));
   check_run(&(struct check){.graph = graph,
                             .findings = &findings,
                             .verdicts = verdicts.items,
                             .exiting = true,
                             .holders = leak_roots ? &holders : NULL,
                             .seeks_leaks = leak_roots});
   add_rows(comparison, graph);
   add_findings(comparison, &findings);
   check_free_findings(&findings);
   vector_free(&verdicts);
   holders_free(&holders);
   graph_free(graph);
}

void
self_check_summaries(const struct pointer_scan *leak_roots)
{
   struct comparison comparison = {.sign = 1};
   struct graph graph;

   if (!settings.verify)
      return;
   /* These two censuses judge half-built IR too, of which the report must not hear. */
   const size_t known_length = strlen(not_understood);
   decode_heap(&graph);
   add_census(&comparison, &graph, leak_roots);

   decode_heap_with_summaries(&graph);
   compared.censuses++;
   compared.trees += graph.summarized.count;
   vector_foreach(&graph.summarized, tree)
      compared.bytes += tree->summary->bytes;
   comparison.sign = -1;
   add_census(&comparison, &graph, leak_roots);
   not_understood[known_length] = '\0';

   vector_foreach(&comparison.all, found) {
      if ((found->count || found->bytes) && compared.differences++ < MOST_SHOWN)
         message("irmem: a full census has %" PRId64 " more of %s, in %" PRId64 " bytes (%s)",
                 found->count, found->type ? types_get(found->type)->name : "all", found->bytes,
                 found->what);
   }
   vector_free(&comparison.all);
   map_free(&comparison.ids);
}

void
self_check_report_summaries(void)
{
   if (compared.censuses)
      message("irmem: %" PRIu64 " censuses reused %" PRIu64 " trees of %" PRIu64
              " bytes, and differed from full ones in %" PRIu64 " figures",
              compared.censuses, compared.trees, compared.bytes, compared.differences);
}
