#include "runtime/ledger.h"

#include "census/peek.h"
#include "runtime/settings.h"

/* How many shaders of a snapshot get rows of their own. */
enum {
   SHADERS_WITH_ROWS = 32
};

struct pool ledger_entries;
uint64_t ledger_revision;
struct findings ledger_findings;
unsigned ledger_judged;

static void
measure(struct ledger_page *page, const struct graph *graph)
{
   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      struct ledger_line *line = &page->lines.items[owner->shader];
      line->now.nir_copies += owner->is_nir;
      line->in_flight |= owner->state == OWNER_IN_FLIGHT && !owner->is_nir;
   }

   graph_foreach(graph, object) {
      const struct owner *owner = graph_owner(graph, object);
      if (!owner->shader)
         continue;
      struct ledger_line *line = &page->lines.items[owner->shader];
      uint64_t bytes = graph_own_bytes(graph, object);
      line->now.bytes += bytes;
      if (owner->is_nir)
         line->now.nir_bytes += bytes;
      else if (graph_id(graph, object) != owner->root &&
               object_address(object) != graph->shaders.items[owner->shader].source)
         line->now.glsl_bytes += bytes;
      line->has_glsl |= !owner->is_nir && object->roles & IRMEM_IR_ROOT;
   }
}

static uint32_t
entry_for(const struct shader *shader)
{
   uint64_t key = hash_add(hash_text(shader->stage), shader->source_hash);
   /* A standalone compiler gives its shaders no names, and can compile one source twice. */
   key = hash_add(key, shader->name      ? shader->name
                       : shader->address ? shader->address
                                         : (uint64_t)shader->program << 32);
   uint32_t id = map_get(&ledger_entries.ids, key);
   if (id)
      return id;

   struct ledger_entry entry = {.name = shader->name,
                                .stage = shader->stage,
                                .source_hash = shader->source_hash,
                                .added_in = ledger_revision,
                                .changed_in = ledger_revision};
   if (settings.sources && shader->source) {
      char *source = must(memory_alloc(shader->source_length + 1));
      peek(shader->source, source, shader->source_length);
      entry.source = source;
   }
   return must(pool_intern(&ledger_entries, key, &entry, sizeof(entry)));
}

/* GL names, unlike addresses, are the same in every run. */
static bool
comes_before(const struct ledger_line *line, const struct ledger_line *other)
{
   if (line->now.bytes != other->now.bytes)
      return line->now.bytes > other->now.bytes;

   const uint32_t name = ledger_entry(line->id)->name, other_name = ledger_entry(other->id)->name;
   return name != other_name ? name - 1 < other_name - 1 : line->id < other->id;
}

static void
choose_shaders_with_rows(struct ledger_page *page, size_t count)
{
   const struct ledger_line *lines = page->lines.items;
   int32_t *column = page->column.items;

   for (size_t i = 1; i < count; i++)
      column[i] = -1;
   for (int chosen = 0; chosen < SHADERS_WITH_ROWS; chosen++) {
      size_t best = 0;
      for (size_t i = 1; i < count; i++) {
         if (lines[i].id && column[i] < 0 && (!best || comes_before(&lines[i], &lines[best])))
            best = i;
      }
      if (!best)
         break;
      column[best] = (int32_t)lines[best].id;
   }
}

void
ledger_open(struct ledger_page *page, const struct graph *graph)
{
   const size_t count = graph->shaders.count;

   must(vector_reserve(&page->lines, count));
   must(vector_reserve(&page->verdicts, count));
   must(vector_reserve(&page->column, count));
   ledger_revision++;
   measure(page, graph);

   for (size_t i = 1; i < count; i++) {
      const struct shader *shader = &graph->shaders.items[i];
      struct ledger_line *line = &page->lines.items[i];
      page->shaders += shader->address != 0;
      if (line->in_flight || (!line->has_glsl && !line->now.nir_copies))
         continue;
      line->id = entry_for(shader);
      page->verdicts.items[i].in_run_findings = ledger_entry(line->id)->verdict.in_run_findings;
      if (!line->has_glsl)
         line->now.glsl_bytes = 0;
   }
   choose_shaders_with_rows(page, count);
}

static bool
keep_worst(struct ledger_entry *entry, const struct ledger_line *line,
           const struct verdict *verdict)
{
   bool changed = line->now.bytes > entry->worst.bytes || line->judged > entry->judged;

   if (line->now.bytes > entry->worst.bytes)
      entry->worst = line->now;
   ledger_judged += line->judged > entry->judged;
   entry->judged |= line->judged;
   entry->verdict.in_run_findings |= verdict->in_these_findings;

   for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
      if (verdict->rules[rule].bytes > entry->verdict.rules[rule].bytes) {
         entry->verdict.rules[rule] = verdict->rules[rule];
         changed = true;
      }
   }
   return changed;
}

void
ledger_enter(struct ledger_page *page, const struct graph *graph)
{
   for (size_t i = 1; i < graph->owners.count; i++) {
      const struct owner *owner = &graph->owners.items[i];
      page->lines.items[owner->shader].judged |= owner->state == OWNER_AT_REST;
   }

   for (size_t i = 1; i < graph->shaders.count; i++) {
      if (!page->lines.items[i].id)
         continue;
      struct ledger_entry *entry = ledger_entry(page->lines.items[i].id);
      uint32_t program = graph->shaders.items[i].program;
      if (keep_worst(entry, &page->lines.items[i], &page->verdicts.items[i]) ||
          (program && !entry->program))
         entry->changed_in = ledger_revision;
      if (!entry->program)
         entry->program = program;
   }
}

void
ledger_close(struct ledger_page *page)
{
   vector_free(&page->lines);
   vector_free(&page->verdicts);
   vector_free(&page->column);
}
