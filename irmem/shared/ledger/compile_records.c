/* The `compiles` and `compile_peak` records. */
#include "shared/ledger/records.h"

#include <string.h>

enum {
   ROWS_PER_RECORD = 4096,
   HASH_DIGITS = 16,
};

/* Puts the rows of a compile that is under way, or if `put` is false asks for their sites. Returns
 * their sum. */
static uint64_t
visit_open_rows(struct records *records, const struct compile *compile, bool put)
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
      bytes += row.bytes;
      if (put)
         records_put_rows(ledger, &last_site, row.site, compile->peak_moment, row.bytes,
                          row.blocks);
      else
         records_ask_for_site(records, row.site);
   }
   return bytes;
}

static void
put_compile(struct records *records, uint32_t id)
{
   const struct ledger *ledger = records->ledger;
   const struct compile *compile = ledger_get(ledger, compiles, id);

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
   json_number(NULL, (int64_t)(compile->first_part ? visit_open_rows(records, compile, false)
                                                   : compile->peak_bytes));
   json_number(NULL, (int64_t)compile->bytes);
   json_number(NULL, (int64_t)compile->allocations);
   json_number(NULL, compile->peak_site <= ledger->sites.count ? compile->peak_site : 0);
   json_close(']');
}

static void
begin_peak(struct output *output, uint32_t id)
{
   records_begin_relative(output, "compile_peak");
   json_number("index", id);
   json_open("rows", '[');
}

static void
end_peak(void)
{
   json_close(']');
   json_end_record();
}

static void
write_worst(const struct ledger *ledger, struct output *output)
{
   for (uint32_t place = 0; place < LEDGER_WORST_COMPILES; place++) {
      const struct worst_compile *worst = &ledger->header->worst[place];
      if (worst->compile - 1 >= ledger->compiles.count)
         continue;

      const struct compile *compile = ledger_get(ledger, compiles, worst->compile);
      uint32_t last_site = 0;
      begin_peak(output, worst->compile);
      for (uint32_t i = 1; i <= worst->row_count && i <= LEDGER_COMPILE_ROWS; i++) {
         const struct compile_row *row =
            ledger_get(ledger, compile_rows, place * LEDGER_COMPILE_ROWS + i);
         records_put_rows(ledger, &last_site, row->site, compile->peak_moment, row->bytes,
                          row->blocks);
      }
      end_peak();
   }
}

static void
ask_for_sites(struct records *records, uint32_t first)
{
   const struct ledger *ledger = records->ledger;

   for (uint32_t id = 1; id <= ledger->compile_rows.count; id++)
      records_ask_for_site(
         records, ((const struct compile_row *)ledger_get(ledger, compile_rows, id))->site);
   for (uint32_t id = first; id <= ledger->compiles.count; id++) {
      const struct compile *compile = ledger_get(ledger, compiles, id);
      records_ask_for_site(records, compile->peak_site);
      visit_open_rows(records, compile, false);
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
   write_worst(ledger, output);

   for (uint32_t id = first; id <= count; id++) {
      const struct compile *compile = ledger_get(ledger, compiles, id);
      if (compile->state == COMPILE_UNDER_WAY) {
         begin_peak(output, id);
         visit_open_rows(records, compile, true);
         end_peak();
      } else if (*written == id - 1) {
         *written = id;
      }
   }
}
