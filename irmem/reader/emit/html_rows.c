/* The rows from which the page sums its flame graphs, breakdowns and searches. They share one tree
 * of stacks, and their other labels are those of --by. */
#include <string.h>

#include "reader/emit/html.h"
#include "reader/model/index.h"
#include "reader/model/names.h"
#include "reader/views/tree_labels.h"

/* More would make the page slow to open and to search. */
#define MAX_UNPACKED_BYTES 12000000

/* In percent of a heap. The report's own heap lags behind, so it is the last to lose detail. */
#define FIRST_THRESHOLD 0.0005
#define THRESHOLD_STEP 4
#define OWN_HEAP_FACTOR 0.01

/* Under this threshold, only a row's stack folds. From it on, all of its labels do. */
#define WHOLE_ROW_THRESHOLD 0.1

/* Stack 0 and path 0 stand for what was folded. */
#define FOLDED 0

struct packer {
   double threshold;
   struct tree_shape shape;
   struct tree_labels *labels;
   struct call_trace *trace;
   json_t *functions, *calls, *stacks, *paths;
   struct index *function_ids, *step_ids, *call_ids, *stack_ids, *model_stack_ids, *path_ids;
};

struct packed_row {
   uint64_t bytes, count, base_bytes;
   uint32_t ids[KEY_COUNT]; /* a stack for KEY_SITE, and for each other key a path */
};

struct packed_rows {
   struct packed_row *items;
   uint32_t count;
   struct index *prefixes, *ordinals;
};

/* Appends `value`, and gives its position. */
static uint32_t
append(json_t *array, json_t *value)
{
   json_array_append_new(array, value);
   return (uint32_t)json_array_size(array) - 1;
}

static uint32_t
function_id(struct packer *packer, const struct profile *profile, const struct step *step)
{
   uint32_t *known = index_at(packer->step_ids, (uintptr_t)step->frame, (uintptr_t)step->place);
   if (*known)
      return *known - 1;

   const char *full = step_label(packer, profile, step), *name = name_shorten(packer, full);
   const char *location = step_location(packer, profile, step);
   uint32_t *id = index_at_text(packer->function_ids,
                                FORMAT(packer, "%s\n%s", full, location ? location : ""), 0);
   if (!*id)
      *id = 1 + append(packer->functions,
                       json_pack("{so so* so* so*}", "name", html_text(name), "full",
                                 html_text(strcmp(name, full) != 0 ? full : NULL), "source",
                                 html_text(location), "missing",
                                 step->frame->kind != FRAME_CODE ? json_true() : NULL));
   return (*known = *id) - 1;
}

/* Allocator frames and those outside main() are kept, since a search matches them too. */
static uint32_t
stack_id(struct packer *packer, const struct profile *profile, uint32_t stack)
{
   uint32_t *known = index_at(packer->model_stack_ids, (uintptr_t)profile, stack);
   if (*known)
      return *known;

   const struct call_trace *trace = packer->trace;
   trace_read(packer->trace, profile, stack);
   uint32_t call = 0;
   for (uint32_t i = trace->count; i-- > 0;) {
      uint32_t function = function_id(packer, profile, &trace->steps[i]);
      uint32_t *id = index_at(packer->call_ids, call, function);
      if (!*id) {
         append(packer->calls, json_integer((json_int_t)json_array_size(packer->calls) / 2 - call));
         *id = append(packer->calls, json_integer(function)) / 2;
      }
      call = *id;
   }
   uint32_t *id = index_at(packer->stack_ids, call, trace->first);
   if (!*id)
      *id = append(packer->stacks,
                   json_pack("[iii]", call, trace->first, tree_labels_steps_shown(trace)));
   return *known = *id;
}

static uint32_t
path_id(struct packer *packer, const struct profile *profile, const struct row *row,
        enum report_key key)
{
   const struct tree_labels *labels = packer->labels;
   packer->shape = (struct tree_shape){.keys = &key, .key_count = 1};
   tree_labels_read(packer->labels, profile, row);
   packer->shape.keys = NULL;

   uint32_t *id = index_at(
      packer->path_ids, labels->path_length,
      index_hash_bytes((const char *)labels->path, labels->path_length * sizeof(*labels->path)));
   if (!*id) {
      json_t *path = json_array();
      for (uint32_t i = 0; i < labels->path_length; i++)
         append(path, json_integer(labels->path[i]));
      *id = append(packer->paths, path);
   }
   return *id;
}

static void
add_rows(struct packer *packer, struct packed_rows *rows, const struct report *report,
         double threshold, bool is_base)
{
   for (const struct row *row = report->rows; row < report->rows + report->row_count; row++) {
      uint64_t bytes = row->bytes + row->name_bytes;
      bool is_small = (double)bytes * 100 < threshold * (double)report->bytes;
      uint32_t ids[KEY_COUNT], prefix = 0;
      for (enum report_key key = 0; key < KEY_COUNT; key++) {
         if (is_small && (key == KEY_SITE || packer->threshold >= WHOLE_ROW_THRESHOLD))
            ids[key] = FOLDED;
         else
            ids[key] = key == KEY_SITE ? stack_id(packer, report->profile, row->stack)
                                       : path_id(packer, report->profile, row, key);
         prefix = index_pair(rows->prefixes, prefix, ids[key]);
      }

      uint32_t *ordinal = index_at(rows->ordinals, prefix, 0);
      struct packed_row *sum = FIND_OR_APPEND(rows, rows->items, rows->count, ordinal);
      memcpy(sum->ids, ids, sizeof(ids));
      *(is_base ? &sum->base_bytes : &sum->bytes) += bytes;
      sum->count += is_base ? 0 : row->count;
   }
}

/* A column in which every row has the same value is that value alone. */
static json_t *
shrink_column(json_t *column)
{
   json_t *first = json_array_get(column, 0);
   for (size_t i = 1; i < json_array_size(column); i++) {
      if (!json_equal(first, json_array_get(column, i)))
         return column;
   }
   json_t *value = first ? json_incref(first) : json_integer(0);
   json_decref(column);
   return value;
}

static json_t *
pack_columns(const struct packed_rows *rows)
{
   enum {
      BYTES = KEY_COUNT,
      COUNT,
      BASE_BYTES,
      COLUMNS
   };
   static const char *const figure_names[] = {"bytes", "count", "base_bytes"};
   json_t *columns = json_object();
   for (unsigned column = 0; column < COLUMNS; column++) {
      json_t *values = json_array();
      for (const struct packed_row *row = rows->items; row < rows->items + rows->count; row++) {
         uint64_t value = column == BYTES        ? row->bytes
                          : column == COUNT      ? row->count
                          : column == BASE_BYTES ? row->base_bytes
                                                 : row->ids[column];
         append(values, json_integer((json_int_t)value));
      }
      json_object_set_new(
         columns, column < KEY_COUNT ? report_key_names[column] : figure_names[column - BYTES],
         shrink_column(values));
   }
   return columns;
}

static json_t *
pack_heap(struct packer *packer, const struct html_heap *heap, double threshold)
{
   const struct report *report = heap->report;
   struct packed_rows *rows = NEW(packer, struct packed_rows);
   *rows = (struct packed_rows){.prefixes = index_create(rows), .ordinals = index_create(rows)};
   add_rows(packer, rows, report, threshold, false);
   if (report->base)
      add_rows(packer, rows, report->base, threshold, true);
   json_t *packed =
      json_pack("{so ss so so* sb sb sb si so}", "id", html_text(heap->id), "kind", heap->kind,
                "title", html_text(heap->title), "options", html_text(heap->options), "is_diff",
                report->base != NULL, "counts_blocks", report->snapshot->counts_blocks,
                "has_learned_types", report->snapshot->from_ledger || report->snapshot->of_compiles,
                "row_count", rows->count, "columns", pack_columns(rows));
   talloc_free(rows);
   return packed;
}

static json_t *
pack_labels(const struct tree_labels *labels)
{
   json_t *packed = json_array();
   for (uint32_t i = 0; i < labels->label_count; i++) {
      const struct tree_node *label = &labels->labels[i];
      bool is_guess = label->inferred && label->key == KEY_TYPE;
      append(packed, html_text(type_label(labels, label->label, is_guess)));
   }
   return packed;
}

static json_t *
pack_all(const void *context, const struct html_heaps *heaps, double threshold)
{
   const struct report *own = heaps->items[0].report;
   struct packer *packer = NEW(context, struct packer);
   *packer = (struct packer){
      .threshold = threshold,
      .labels = tree_labels_create(packer, &packer->shape, own->base),
      .trace = trace_create(packer),
      .functions = json_array(),
      .calls = json_pack("[ii]", 0, 0),
      .stacks = json_pack("[[iii]]", 0, 0, 0),
      .paths = json_pack("[[]]"),
      .function_ids = index_create(packer),
      .step_ids = index_create(packer),
      .call_ids = index_create(packer),
      .stack_ids = index_create(packer),
      .model_stack_ids = index_create(packer),
      .path_ids = index_create(packer),
   };
   json_t *list = json_array();
   for (uint32_t i = 0; i < heaps->count; i++) {
      double least = own->options->threshold_given ? own->options->threshold : 0;
      append(list, pack_heap(packer, &heaps->items[i],
                             MAX(least, i ? threshold : threshold * OWN_HEAP_FACTOR)));
   }
   json_t *packed = json_pack("{so so so so so so}", "heaps", list, "functions", packer->functions,
                              "calls", packer->calls, "stacks", packer->stacks, "paths",
                              packer->paths, "labels", pack_labels(packer->labels));
   talloc_free(packer);
   return packed;
}

json_t *
html_rows(const void *context, const struct html_heaps *heaps, size_t room)
{
   for (double threshold = 0;; threshold = MAX(threshold * THRESHOLD_STEP, FIRST_THRESHOLD)) {
      bool is_last = threshold * OWN_HEAP_FACTOR > 100;
      json_t *rows = pack_all(context, heaps, threshold);
      json_t *packed = html_compress(rows, is_last ? SIZE_MAX : MAX_UNPACKED_BYTES);
      json_decref(rows);
      if (packed && (is_last || json_string_length(packed) <= room))
         return packed;
      json_decref(packed);
   }
}
