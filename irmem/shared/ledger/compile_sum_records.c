/* The `compile_sums` and `compile_keeps` records. */
#include "shared/ledger/compile_limits.h"
#include "shared/ledger/records.h"

/* NULL if a copy of the ledger was taken before it had the site. */
static const struct compile_sum *
sum_at(const struct ledger *ledger, uint32_t id)
{
   const struct compile_sum *sum = ledger_get(ledger, compile_sums, id);

   return sum->site - 1 < ledger->accounts.count ? sum : NULL;
}

static void
write_sums(struct records *records, bool is_of_kept)
{
   const struct ledger *ledger = records->ledger;
   uint64_t bytes = 0;
   uint32_t last_site = 0;

   records_begin_relative(records->output, "compile_sums");
   json_text("of", is_of_kept ? "kept_bytes" : "peak_bytes");
   json_open("rows", '[');
   for (uint32_t id = 1; id <= ledger->compile_sums.count; id++) {
      const struct compile_sum *sum = sum_at(ledger, id);
      const struct compile_amount *amount = !sum ? NULL : is_of_kept ? &sum->kept : &sum->at_peaks;
      if (!amount || !amount->blocks)
         continue;
      records_put_rows(ledger, &last_site, sum->site, UINT64_MAX, amount->bytes, amount->blocks);
      bytes += amount->bytes;
   }
   json_close(']');
   json_number("bytes", (int64_t)bytes);
   json_end_record();
}

static void
write_keeps(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   uint32_t last_site = 0;

   records_begin_relative(records->output, "compile_keeps");
   json_open("rows", '[');
   for (uint32_t id = 1; id <= ledger->compile_sums.count; id++) {
      const struct compile_sum *sum = sum_at(ledger, id);
      if (sum && sum->keeps > COMPILE_KEEPS_LISTED) {
         JSON_ROW(records_step(&last_site, sum->site), 0, 0, 0);
         continue;
      }
      for (uint32_t next = sum ? sum->last_keep : 0; next;) {
         const struct ledger_keep *keep = ledger_get(ledger, compile_keeps, next);
         if (keep->compile - 1 < ledger->compiles.count)
            JSON_ROW(records_step(&last_site, sum->site), keep->compile, keep->peak_bytes,
                     keep->kept_bytes);
         next = keep->earlier < next ? keep->earlier : 0;
      }
   }
   json_close(']');
   json_end_record();
}

void
records_write_compile_sums(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   if (!ledger->compiles.count)
      return;

   for (uint32_t id = 1; id <= ledger->compile_sums.count; id++) {
      if (sum_at(ledger, id))
         records_ask_for_site(records, sum_at(ledger, id)->site);
   }
   records_write_definitions(records);
   write_sums(records, false);
   write_sums(records, true);
   write_keeps(records);
}
