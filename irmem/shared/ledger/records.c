/* Every sum here is taken from the accounts, and not from the header. A process can be killed
 * between a change to one and to the other, and the rows must still add up. */
#include "shared/ledger/records.h"

#include <string.h>

struct held_amount {
   uint64_t bytes, blocks;
};

static struct held_amount
holding_of(const struct ledger *ledger, const struct account *account, bool at_peak)
{
   if (at_peak && account->saved_peak == ledger->header->peak_number)
      return (struct held_amount){account->saved_bytes, account->saved_blocks};
   return (struct held_amount){account->bytes, account->blocks};
}

void
records_begin_relative(struct output *output, const char *kind)
{
   json_begin_record(output, kind);
   json_flag("relative", true);
}

struct ledger_moment
records_now(const struct ledger *ledger)
{
   struct ledger_moment now = {.milliseconds = ledger->header->milliseconds};

   for (uint32_t id = 1; id <= ledger->accounts.count; id++) {
      const struct account *account = ledger_get(ledger, accounts, id);
      now.heap_bytes += account->bytes;
      if (((const struct site *)ledger_get(ledger, sites, id))->kind != SITE_CARVED) {
         now.allocations += account->allocations;
         now.allocated_bytes += account->allocated_bytes;
      }
   }
   return now;
}

static uint64_t
peak_of(const struct ledger *ledger, uint64_t heap_bytes_now)
{
   uint64_t bytes = 0;

   for (uint32_t id = 1; id <= ledger->accounts.count; id++)
      bytes += holding_of(ledger, ledger_get(ledger, accounts, id), true).bytes;
   return bytes > heap_bytes_now ? bytes : heap_bytes_now;
}

static const struct mix *
mix_at(const struct ledger *ledger, uint32_t site_group, uint64_t allocations)
{
   uint32_t id = ((const struct site_group *)ledger_get(ledger, site_groups, site_group))->mix;
   const struct mix *mix = ledger_get(ledger, mixes, id);

   while (mix->since > allocations && mix->earlier && mix->earlier < id)
      mix = ledger_get(ledger, mixes, id = mix->earlier);
   return mix;
}

unsigned
records_divide(const struct ledger *ledger, uint32_t site_group, uint64_t allocations,
               uint64_t bytes, uint64_t blocks, struct site_group_share parts[LEDGER_MIX_TYPES])
{
   const struct mix_share *shares = mix_at(ledger, site_group, allocations)->shares;
   uint64_t left = bytes;
   unsigned count = 0;
   double seen = 0;

   for (; count < LEDGER_MIX_TYPES && shares[count].type - 1 < ledger->types.count &&
          shares[count].part > 0 && shares[count].part <= 1 && shares[count].objects >= 0;
        count++)
      seen += shares[count].part;
   if (!count) {
      parts[0] = (struct site_group_share){bytes, blocks, ledger->header->untyped};
      return 1;
   }

   for (unsigned i = 0; i < count; i++) {
      const double share = shares[i].part / seen * (double)bytes;
      const double objects = (double)blocks * shares[i].objects + 0.5;
      parts[i] = (struct site_group_share){share < (double)left ? (uint64_t)share : left,
                                           objects < UINT32_MAX ? (uint32_t)objects : UINT32_MAX,
                                           shares[i].type};
      left -= parts[i].bytes;
   }
   parts[0].bytes += left;
   return count;
}

void
records_put_rows(const struct ledger *ledger, uint32_t *last_site, uint32_t site,
                 uint64_t allocations, uint64_t bytes, uint64_t blocks)
{
   const struct account *account = ledger_get(ledger, accounts, site);
   struct site_group_share parts[LEDGER_MIX_TYPES];
   const unsigned count =
      records_divide(ledger, account->site_group, allocations, bytes, blocks, parts);

   for (const struct site_group_share *part = parts; part < parts + count; part++) {
      if (part->bytes || part->objects)
         JSON_ROW(part->type, records_step(last_site, site), part->objects, part->bytes);
   }
}

static void
put_sentence(const char *key, const char *text, size_t room)
{
   if (*text)
      json_bytes(key, text, strnlen(text, room));
}

static void
put_rows(const struct ledger *ledger, bool at_peak, uint64_t allocations)
{
   struct held_amount heap = {0};
   uint32_t last_site = 0;

   json_open("rows", '[');
   for (uint32_t id = 1; id <= ledger->accounts.count; id++) {
      const struct account *account = ledger_get(ledger, accounts, id);
      const struct held_amount held = holding_of(ledger, account, at_peak);
      if (!held.bytes && !held.blocks)
         continue;

      records_put_rows(ledger, &last_site, id, allocations, held.bytes, held.blocks);
      heap.bytes += held.bytes;
      heap.blocks += held.blocks;
   }
   json_close(']');
   json_number("heap_bytes", (int64_t)heap.bytes);
   json_number("blocks", (int64_t)heap.blocks);
}

struct moment_request {
   const char *reason, *label;
   bool is_final, at_peak;
   struct ledger_moment moment;
   uint64_t peak_bytes;
};

static void
write_moment(struct records *records, const struct moment_request *request)
{
   const struct ledger *ledger = records->ledger;
   const struct ledger_header *header = ledger->header;

   for (uint32_t id = 1; id <= ledger->accounts.count; id++) {
      const struct held_amount held =
         holding_of(ledger, ledger_get(ledger, accounts, id), request->at_peak);
      if (held.bytes || held.blocks)
         records_ask_for_site(records, id);
   }
   records_write_definitions(records);

   records_begin_relative(records->output, "ledger");
   json_text("reason", request->reason);
   if (request->label)
      json_text("label", request->label);
   json_flag("final", request->is_final && !*header->failure);
   json_number("allocations", (int64_t)request->moment.allocations);
   json_number("allocated_bytes", (int64_t)request->moment.allocated_bytes);
   json_number("milliseconds", (int64_t)request->moment.milliseconds);
   json_number("peak_heap_bytes", (int64_t)request->peak_bytes);
   put_sentence("compiler", header->compiler, sizeof(header->compiler));
   put_sentence("hidden", header->hidden, sizeof(header->hidden));
   json_open("allocator_frames", '[');
   for (uint32_t id = 1; id <= ledger->allocator_frames.count; id++)
      json_number(NULL, *(const uint32_t *)ledger_get(ledger, allocator_frames, id));
   json_close(']');
   put_rows(ledger, request->at_peak, request->moment.allocations);
   json_end_record();
}

void
records_write_now(struct records *records, const char *reason, const char *label)
{
   const struct ledger *ledger = records->ledger;
   const struct ledger_moment now = records_now(ledger);

   write_moment(records, &(struct moment_request){reason, label, false, false, now,
                                                  peak_of(ledger, now.heap_bytes)});
}

void
records_write_state(struct records *records, bool is_final)
{
   const struct ledger *ledger = records->ledger;
   struct output *output = records->output;
   const struct ledger_moment now = records_now(ledger);
   const uint64_t peak = peak_of(ledger, now.heap_bytes);
   /* A new peak is in an account before it is numbered. */
   const bool is_numbered = peak_of(ledger, 0) == peak;

   write_moment(records, &(struct moment_request){"peak", NULL, is_final, is_numbered,
                                                  is_numbered ? ledger->header->peak : now, peak});
   if (!*ledger->header->failure)
      write_moment(records, &(struct moment_request){"last", NULL, is_final, false, now, peak});
   records_write_timeline(ledger, output);
   records_write_process(records);
   records_write_compiles(records);
   if (is_final)
      records_write_compile_sums(records);
}

void
records_put_run_totals(const struct ledger *ledger)
{
   const struct ledger_moment now = records_now(ledger);

   json_number("allocations", (int64_t)now.allocations);
   json_number("allocated_bytes", (int64_t)now.allocated_bytes);
   json_number("peak_heap_bytes", (int64_t)peak_of(ledger, now.heap_bytes));
   put_sentence("hidden", ledger->header->hidden, sizeof(ledger->header->hidden));
}
