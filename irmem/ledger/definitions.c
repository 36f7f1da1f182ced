/* The records that give a ledger's ids their meaning. */
#include "ledger/records.h"

#include <stdio.h>
#include <string.h>

enum {
   ROWS_PER_RECORD = 1 << 14
};

typedef void item_writer(const struct ledger *ledger, uint32_t id);

static void
put_text(const struct ledger *ledger, const char *key, uint32_t id)
{
   json_text(key, ledger_get(ledger, texts, id));
}

static void
put_module(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_module *module = ledger_get(ledger, modules, id);
   char build_id[2 * LEDGER_BUILD_ID_LIMIT + 1] = "";

   for (size_t i = 0; i < module->build_id_size && i < LEDGER_BUILD_ID_LIMIT; i++)
      sprintf(build_id + 2 * i, "%02x", module->build_id[i]);
   put_text(ledger, "path", module->path);
   json_text("build_id", build_id);
   json_number("base", (int64_t)module->base);
   json_number("start", (int64_t)module->start);
   json_number("end", (int64_t)module->end);
}

static void
put_region(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_region *region = ledger_get(ledger, regions, id);

   json_number("parent", region->parent);
   put_text(ledger, "name", region->name);
   put_text(ledger, "file", region->file);
   json_number("line", region->line);
}

static void
put_thread(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_thread *thread = ledger_get(ledger, threads, id);

   json_bytes("name", thread->name, strnlen(thread->name, sizeof(thread->name)));
}

static void
put_type(const struct ledger *ledger, uint32_t id)
{
   const struct ledger_type *type = ledger_get(ledger, types, id);

   put_text(ledger, "name", type->name);
   json_text("kind", type->kind == TYPE_OBJECT     ? "object"
                     : type->kind == TYPE_OVERHEAD ? "overhead"
                                                   : "untyped");
}

static void
put_frame(const struct ledger *ledger, uint32_t id)
{
   const struct frame *frame = ledger_get(ledger, frames, id);
   const struct ledger_module *module = ledger_get(ledger, modules, frame->module);

   JSON_ROW(frame->module, (frame->address - module->base) & INT64_MAX);
}

static void
put_stack(const struct ledger *ledger, uint32_t id)
{
   const struct stack *stack = ledger_get(ledger, stacks, id);

   JSON_ROW(stack->caller, stack->frame);
}

static void
put_site(const struct ledger *ledger, uint32_t id)
{
   const struct site *site = ledger_get(ledger, sites, id);

   JSON_ROW(site->stack, site->region, site->thread);
}

static void
write_each(const struct ledger *ledger, struct output *output, const char *kind, uint32_t count,
           uint32_t *written, item_writer *put_keys)
{
   while (*written < count) {
      json_begin_record(output, kind);
      json_number("id", ++*written);
      put_keys(ledger, *written);
      json_end_record();
   }
}

static void
write_rows(const struct ledger *ledger, struct output *output, const char *kind, uint32_t count,
           uint32_t *written, item_writer *put_row)
{
   while (*written < count) {
      json_begin_record(output, kind);
      json_number("first", *written + 1);
      json_open("rows", '[');
      for (int i = 0; i < ROWS_PER_RECORD && *written < count; i++)
         put_row(ledger, ++*written);
      json_close(']');
      json_end_record();
   }
}

void
records_write_code(const struct ledger *ledger, struct output *output,
                   struct ledger_written *written)
{
   write_each(ledger, output, "module", ledger->modules.count, &written->modules, put_module);
   write_rows(ledger, output, "frames", ledger->frames.count, &written->frames, put_frame);
}

void
records_write_definitions(const struct ledger *ledger, struct output *output,
                          struct ledger_written *written)
{
   records_write_code(ledger, output, written);
   write_rows(ledger, output, "stacks", ledger->stacks.count, &written->stacks, put_stack);
   write_each(ledger, output, "region", ledger->regions.count, &written->regions, put_region);
   write_each(ledger, output, "thread", ledger->threads.count, &written->threads, put_thread);
   write_rows(ledger, output, "sites", ledger->sites.count, &written->sites, put_site);
   write_each(ledger, output, "type", ledger->types.count, &written->types, put_type);
}
