#include "reader/load/irmem/record.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool
record_fail(struct record *record, const char *format, ...)
{
   if (record->error[0])
      return false;
   char *cause = stpcpy(record->error, "damaged profile: ");
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(cause, sizeof(record->error) - strlen(record->error), format, arguments);
   va_end(arguments);
   return false;
}

static const char *
skip_spaces(const char *at)
{
   while (*at == ' ' || *at == '\t')
      at++;
   return at;
}

static bool
take(const char **at, char expected)
{
   *at = skip_spaces(*at);
   if (**at != expected)
      return false;
   ++*at;
   return true;
}

static json_t *
take_json(const char **at, const char *end)
{
   json_error_t error;
   json_t *value = json_loadb(*at, (size_t)(end - *at),
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
   if (value)
      *at += error.position;
   return value;
}

/* The bracket that closes the one just before `at`, or NULL. */
static const char *
find_closing_bracket(const char *at)
{
   /* Brackets come at no fixed distance, so counting them without a branch is much faster. */
   bool in_string = false;
   for (size_t depth = 1; *at; at++) {
      if (*at == '"')
         in_string = !in_string;
      else if (in_string)
         at += *at == '\\' && at[1];
      else if (!(depth += (*at == '[') - (*at == ']')))
         return at;
   }
   return NULL;
}

static struct record_table *
table_named(struct record *record, const char *key)
{
   return !strcmp(key, "rows")     ? &record->rows
          : !strcmp(key, "sites")  ? &record->sites
          : !strcmp(key, "carved") ? &record->carved
          : !strcmp(key, "calls")  ? &record->calls
                                   : NULL;
}

static bool
take_value(struct record *record, const char *key, const char **at, const char *end)
{
   struct record_table *table = table_named(record, key);
   if (!table || !take(at, '['))
      return json_object_set_new(record->object, key, take_json(at, end)) == 0;

   *table = (struct record_table){.at = *at, .end = find_closing_bracket(*at)};
   if (table->end)
      *at = table->end + 1;
   return table->end;
}

bool
record_parse(struct record *record, const char *line, size_t length)
{
   *record = (struct record){.object = json_object()};
   const char *at = line, *end = line + length;
   if (!take(&at, '{'))
      return false;

   do {
      json_t *key = take_json(&at, end);
      bool taken = json_is_string(key) && take(&at, ':') &&
                   take_value(record, json_string_value(key), &at, end);
      json_decref(key);
      if (!taken)
         return false;
   } while (take(&at, ','));
   record->is_relative = json_is_true(json_object_get(record->object, "relative"));
   return take(&at, '}') && !*skip_spaces(at);
}

void
record_release(struct record *record)
{
   json_decref(record->object);
}

static inline bool
take_integer(const char **at, uint64_t *cell)
{
   bool negative = take(at, '-');
   const char *start = *at;
   uint64_t value = 0;
   for (; **at >= '0' && **at <= '9'; ++*at) {
      if (__builtin_mul_overflow(value, 10, &value) ||
          __builtin_add_overflow(value, **at - '0', &value))
         return false;
   }
   *cell = negative ? -value : value;
   return *at != start;
}

unsigned
record_next_cells(struct record *record, struct record_table *table, uint64_t *cells,
                  unsigned needed, unsigned count)
{
   if (!table->at || skip_spaces(table->at) == table->end || record->error[0])
      return 0;

   const char *at = table->at;
   bool good = take(&at, '[');
   unsigned found = 0;
   while (good && found < count && (found == 0 || take(&at, ',')))
      good = take_integer(&at, &cells[found++]);
   for (unsigned i = found; i < count; i++)
      cells[i] = 0;
   if (good && take(&at, ',')) {
      /* Columns that a later version added. */
      at = find_closing_bracket(at);
      good = at;
   }
   if (!good || found < needed || !take(&at, ']') || (!take(&at, ',') && at != table->end))
      return record_fail(record, "a row is not a list of %u whole numbers", needed);
   table->at = at;
   return found;
}

bool
record_next_row(struct record *record, struct record_table *table, uint64_t *cells, unsigned count)
{
   return record_next_cells(record, table, cells, count, count);
}

bool
record_next_number(struct record *record, struct record_table *table, uint64_t *number)
{
   const char *at = table->at;
   if (!at || record->error[0] || !take_integer(&at, number) ||
       (!take(&at, ',') && at != table->end))
      return false;
   table->at = at;
   return true;
}

uint64_t
record_id(const struct record *record, struct record_table *table, uint64_t cell)
{
   return record->is_relative ? table->last_id += cell : cell;
}

uint64_t
record_amount(struct record *record, uint64_t cell)
{
   return cell <= RECORD_MAX_NUMBER ? cell : record_fail(record, "a size is out of range");
}

json_t *
record_table_json(struct record *record, const struct record_table *table)
{
   if (!table->at)
      return NULL;
   const char *at = table->at - 1;
   json_t *rows = take_json(&at, table->end + 1);
   if (!rows)
      record_fail(record, "`rows` is not JSON");
   return rows;
}

int64_t
record_signed(struct record *record, const json_t *value, const char *what)
{
   json_int_t number = json_integer_value(value), limit = (json_int_t)RECORD_MAX_NUMBER;
   if (value && !json_is_integer(value))
      return record_fail(record, "`%s` is not a whole number", what);
   if (number > limit || number < -limit)
      return record_fail(record, "`%s` is out of range", what);
   return number;
}

uint64_t
record_number(struct record *record, const json_t *value, const char *what)
{
   int64_t number = record_signed(record, value, what);
   return number < 0 ? record_fail(record, "`%s` is negative", what) : (uint64_t)number;
}

const char *
record_string(struct record *record, const json_t *value, const char *what)
{
   if (value && !json_is_string(value) && !json_is_null(value))
      record_fail(record, "`%s` is not a string", what);
   return json_string_value(value);
}

const json_t *
record_array(struct record *record, const json_t *value, const char *what)
{
   if (value && !json_is_array(value))
      record_fail(record, "`%s` is not an array", what);
   return value;
}

const json_t *
record_require(struct record *record, const json_t *object, const char *key)
{
   const json_t *value = json_object_get(object, key);
   if (!value)
      record_fail(record, "`%s` is missing", key);
   return value;
}
