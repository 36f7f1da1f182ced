/* The `compiles`, `compile_peak` and `peak_compiles` records. */
#include "shared/ledger/records.h"

#include <string.h>

enum {
   ROWS_PER_RECORD = 4096,
   HASH_DIGITS = 16,
};

/* What to do with each row of a compile's peak. */
enum row_use {
   ASK_FOR_SITES,
   PUT_ALL,
   PUT_ABANDONED,
};

/* The type that most of a site's bytes have. */
static uint32_t
type_of(const struct ledger *ledger, uint32_t site, uint64_t moment)
{
   const struct account *account = ledger_get(ledger, accounts, site);
   struct site_group_share parts[LEDGER_MIX_TYPES] = {0};

   records_divide(ledger, account->site_group, moment, 1, 1, parts);
   return parts->type;
}

static void
use_row(struct records *records, const struct ledger_compile *compile,
        const struct compile_row *row, enum row_use use, uint32_t *last_site)
{
   const struct ledger *ledger = records->ledger;
   const uint32_t head = row->why.head <= ledger->sites.count ? row->why.head : 0;
   const uint32_t parent = row->why.parent <= ledger->sites.count ? row->why.parent : 0;

   if (use == ASK_FOR_SITES) {
      records_ask_for_site(records, row->site);
      records_ask_for_site(records, head);
      records_ask_for_site(records, parent);
   } else if (use == PUT_ALL && !row->why.head) {
      records_put_rows(ledger, last_site, row->site, compile->peak_moment, row->bytes, row->blocks);
   } else if (use == PUT_ABANDONED && row->why.head && row->blocks) {
      JSON_ROW(row->site, row->blocks, row->bytes, head,
               type_of(ledger, head, compile->peak_moment), parent,
               type_of(ledger, parent, compile->peak_moment));
   }
}

/* For a compile that is under way. Returns the sum of its rows. */
static uint64_t
use_open_rows(struct records *records, const struct ledger_compile *compile, enum row_use use)
{
   const struct ledger *ledger = records->ledger;
   uint64_t bytes = 0;
   uint32_t last_site = 0, id = compile->first_part;

   for (uint32_t left = ledger->compile_parts.count; id && left; left--) {
      const struct compile_part *part = ledger_get(ledger, compile_parts, id);
      const struct compile_row row = ledger_row_at_peak(compile, part);
      id = part->next;
      if (!row.blocks || row.site - 1 >= ledger->accounts.count)
         continue;
      bytes += row.why.head ? 0 : row.bytes;
      use_row(records, compile, &row, use, &last_site);
   }
   return bytes;
}

/* `worst` is NULL for a compile that is under way. */
static void
use_rows(struct records *records, uint32_t id, const struct worst_compile *worst, enum row_use use)
{
   const struct ledger *ledger = records->ledger;
   const struct ledger_compile *compile = ledger_get(ledger, compiles, id);
   uint32_t last_site = 0;

   if (!worst)
      use_open_rows(records, compile, use);
   for (uint32_t i = 1; worst && i <= worst->row_count && i <= LEDGER_COMPILE_ROWS; i++)
      use_row(records, compile,
              ledger_get(ledger, compile_rows,
                         (worst - ledger->header->worst) * LEDGER_COMPILE_ROWS + i),
              use, &last_site);
}

static void
put_compile(struct records *records, uint32_t id)
{
   const struct ledger *ledger = records->ledger;
   const struct ledger_compile *compile = ledger_get(ledger, compiles, id);

   json_open(NULL, '[');
   json_text(NULL, ledger_get(ledger, texts, compile->call));
   json_text(NULL, ledger_get(ledger, texts, compile->noun));
   json_number(NULL, compile->name);
   json_text(NULL, ledger_get(ledger, texts, compile->label));
   json_open(NULL, '[');
   for (const char *hash = ledger_get(ledger, texts, compile->source_hashes);
        strnlen(hash, HASH_DIGITS) == HASH_DIGITS; hash += HASH_DIGITS)
      json_bytes(NULL, hash, HASH_DIGITS);
   json_close(']');
   json_number(NULL, compile->thread);
   json_number(NULL, compile->is_job);
   json_number(NULL, compile->state == COMPILE_FINISHED);
   json_number(NULL, (int64_t)(compile->first_part ? use_open_rows(records, compile, ASK_FOR_SITES)
                                                   : compile->peak_bytes));
   json_number(NULL, (int64_t)compile->bytes);
   json_number(NULL, (int64_t)compile->allocations);
   json_number(NULL, compile->peak_site <= ledger->sites.count ? compile->peak_site : 0);
   if (compile->looked_at_bytes) {
      json_number(NULL, (int64_t)compile->looked_at_bytes);
      json_number(NULL, (int64_t)compile->abandoned_at_peak);
      json_number(NULL, (int64_t)compile->needed_bytes);
   }
   json_close(']');
}

static void
write_peak(struct records *records, uint32_t id, const struct worst_compile *worst)
{
   records_begin_relative(records->output, "compile_peak");
   json_number("index", id);
   json_open("rows", '[');
   use_rows(records, id, worst, PUT_ALL);
   json_close(']');
   json_open("abandoned", '[');
   use_rows(records, id, worst, PUT_ABANDONED);
   json_close(']');
   json_end_record();
}

static void
write_those_at_run_peak(const struct ledger *ledger, struct output *output)
{
   json_begin_record(output, "peak_compiles");
   json_open("compiles", '[');
   for (uint32_t id = 1; id <= ledger->compiles.count; id++) {
      const struct ledger_compile *compile = ledger_get(ledger, compiles, id);
      const uint64_t bytes = compile->saved_run_peak == ledger->header->peak_number
                                ? compile->bytes_at_run_peak
                             : compile->state == COMPILE_UNDER_WAY ? compile->bytes
                                                                   : 0;
      if (bytes)
         JSON_ROW(id, bytes);
   }
   json_close(']');
   json_end_record();
}

static void
ask_for_sites(struct records *records, uint32_t first)
{
   const struct ledger *ledger = records->ledger;

   for (const struct worst_compile *worst = ledger->header->worst;
        worst < ledger->header->worst + LEDGER_WORST_COMPILES; worst++)
      use_rows(records, worst->compile, worst, ASK_FOR_SITES);
   for (uint32_t id = first; id <= ledger->compiles.count; id++) {
      const struct ledger_compile *compile = ledger_get(ledger, compiles, id);
      records_ask_for_site(records, compile->peak_site);
      use_open_rows(records, compile, ASK_FOR_SITES);
   }
}

void
records_write_compiles(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   struct output *output = records->output;
   uint32_t *written = &records->written.compiles;
   const uint32_t first = *written + 1, count = ledger->compiles.count;

   ask_for_sites(records, first);
   records_write_definitions(records);
   for (uint32_t id = first; id <= count;) {
      json_begin_record(output, "compiles");
      json_number("first", id);
      json_open("rows", '[');
      for (int i = 0; i < ROWS_PER_RECORD && id <= count; i++)
         put_compile(records, id++);
      json_close(']');
      json_end_record();
   }
   for (const struct worst_compile *worst = ledger->header->worst;
        worst < ledger->header->worst + LEDGER_WORST_COMPILES; worst++) {
      if (worst->compile - 1 < count)
         write_peak(records, worst->compile, worst);
   }
   if (count)
      write_those_at_run_peak(ledger, output);

   for (uint32_t id = first; id <= count; id++) {
      const struct ledger_compile *compile = ledger_get(ledger, compiles, id);
      if (compile->state == COMPILE_UNDER_WAY)
         write_peak(records, id, NULL);
      else if (*written == id - 1)
         *written = id;
   }
}
