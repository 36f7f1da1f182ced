/* The `process` record: the samples of the whole process, and who has mapped memory. */
#include "shared/ledger/records.h"

static void
put_known(const char *key, int64_t bytes)
{
   if (bytes >= 0)
      json_number(key, bytes);
}

void
records_put_sample(const struct ledger *ledger, const char *key, uint32_t id)
{
   const struct process_sample *sample = ledger_get(ledger, samples, id);
   const int64_t free_bytes = sample->parts[MEMORY_MALLOC_FREE].bytes;
   const int64_t stack_bytes = sample->parts[MEMORY_STACKS].bytes;
   const int64_t irmem_bytes = sample->parts[MEMORY_IRMEM].bytes;
   if (!sample->all.bytes)
      return;

   json_open(key, '{');
   put_known("allocations", sample->allocations);
   put_known("heap_bytes", sample->heap_bytes);
   put_known("malloc_free_bytes", free_bytes);
   put_known("resident_bytes", sample->all.resident_bytes);
   put_known("virtual_bytes", sample->all.bytes);
   put_known("library_bytes", sample->library_bytes);
   put_known("stack_bytes", stack_bytes);
   put_known("irmem_bytes", irmem_bytes);
   put_known("other_bytes", sample->all.bytes - sample->heap_bytes - sample->library_bytes -
                               stack_bytes - irmem_bytes - (free_bytes > 0 ? free_bytes : 0));
   put_known("largest_free_range", sample->largest_free_range);
   put_known("trimmable_bytes", sample->trimmable_bytes);
   put_known("arena_top_bytes", sample->arena_top_bytes);
   json_open("parts", '[');
   for (const struct memory_amount *part = sample->parts; part < sample->parts + MEMORY_UNEXPLAINED;
        part++)
      JSON_ROW(part->bytes > 0 ? part->bytes : 0, part->resident_bytes);
   json_close(']');
   json_close('}');
}

static void
put_history(const struct ledger *ledger)
{
   json_open("history", '[');
   for (uint32_t id = 1; id <= ledger->samples.count; id++) {
      const struct process_sample *sample = ledger_get(ledger, samples, id);
      json_open(NULL, '[');
      json_number(NULL, sample->allocations);
      json_number(NULL, sample->milliseconds);
      json_number(NULL, sample->all.resident_bytes);
      for (enum memory_part part = 0; part < MEMORY_UNEXPLAINED; part++)
         json_number(NULL, sample->parts[part].resident_bytes);
      json_close(']');
   }
   json_close(']');
}

static void
put_mapped(const struct ledger *ledger)
{
   json_open("mapped", '[');
   for (uint32_t id = 1; id <= ledger->mapped.count; id++) {
      const struct mapped_account *account = ledger_get(ledger, mapped, id);
      const bool is_saved = account->saved_peak == ledger->header->process.mapped_peak_number;
      JSON_ROW(account->site, is_saved ? account->saved_ranges : account->ranges,
               is_saved ? account->saved_bytes : account->bytes, account->ranges, account->bytes,
               account->at_fullest.bytes, account->at_fullest.resident_bytes);
   }
   json_close(']');
}

void
records_write_process(struct records *records)
{
   const struct ledger *ledger = records->ledger;
   const struct ledger_header *header = ledger->header;
   const struct pin *pins = header->process.pins;

   for (uint32_t id = 1; id <= ledger->mapped.count; id++)
      records_ask_for_site(records,
                           ((const struct mapped_account *)ledger_get(ledger, mapped, id))->site);
   for (const struct pin *pin = pins; pin < pins + LEDGER_MOST_PINS; pin++)
      records_ask_for_site(records, pin->site);
   records_write_definitions(records);

   json_begin_record(records->output, "process");
   put_known("peak_resident_bytes", header->peak_resident_bytes);
   put_known("peak_virtual_bytes", header->peak_virtual_bytes);
   put_known("peak_irmem_bytes", header->peak_irmem_bytes);
   if (header->skipped_snapshots)
      json_number("skipped_snapshots", header->skipped_snapshots);
   if (header->unseen_heap_bytes)
      json_number("unseen_heap_bytes", header->unseen_heap_bytes);
   records_put_sample(ledger, "largest", header->process.largest);
   records_put_sample(ledger, "fullest", header->process.fullest);
   records_put_sample(ledger, "loosest", header->process.loosest);
   records_put_sample(ledger, "last", ledger->samples.count);
   put_history(ledger);
   put_mapped(ledger);
   json_open("pins", '[');
   for (const struct pin *pin = pins; pin < pins + LEDGER_MOST_PINS; pin++) {
      if (records_have_site(records, pin->site))
         JSON_ROW(pin->site, pin->blocks, pin->bytes);
   }
   json_close(']');
   json_end_record();
}
