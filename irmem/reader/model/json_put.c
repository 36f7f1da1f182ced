#include "reader/model/json_put.h"

#include "reader/model/memory.h"

void
put_number(json_t *object, const char *key, uint64_t number)
{
   json_object_set_new(object, key, json_integer((json_int_t)number));
}

void
put_real(json_t *object, const char *key, double number)
{
   json_object_set_new(object, key, json_real(number));
}

void
put_boolean(json_t *object, const char *key, bool value)
{
   json_object_set_new(object, key, json_boolean(value));
}

void
put_nonzero(json_t *object, const char *key, uint64_t number)
{
   if (number)
      put_number(object, key, number);
}

void
put_text(json_t *object, const char *key, const char *text)
{
   if (text && *text)
      json_object_set_new(object, key, json_string(text));
}

void
put_flag(json_t *object, const char *key, bool flag)
{
   if (flag)
      put_boolean(object, key, true);
}

json_t *
put_object(json_t *object, const char *key)
{
   json_object_set_new(object, key, json_object());
   return memory_check(json_object_get(object, key));
}

json_t *
put_array(json_t *object, const char *key)
{
   json_object_set_new(object, key, json_array());
   return memory_check(json_object_get(object, key));
}

json_t *
append_object(json_t *array)
{
   json_array_append_new(array, json_object());
   return memory_check(json_array_get(array, json_array_size(array) - 1));
}

uint64_t
get_number(const json_t *object, const char *key)
{
   return (uint64_t)json_integer_value(json_object_get(object, key));
}
