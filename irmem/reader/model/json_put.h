/* Builds the JSON report. */
#ifndef IRMEM_READER_MODEL_JSON_PUT_H
#define IRMEM_READER_MODEL_JSON_PUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A number is taken as signed, so a difference or a negative sum may wrap around. */
void put_number(json_t *object, const char *key, uint64_t number);
void put_real(json_t *object, const char *key, double number);
void put_boolean(json_t *object, const char *key, bool value);

/* These leave the key out for 0, NULL, "" or false. */
void put_nonzero(json_t *object, const char *key, uint64_t number);
void put_text(json_t *object, const char *key, const char *text);
void put_flag(json_t *object, const char *key, bool flag);

/* Each gives the new value, which belongs to its holder. */
json_t *put_object(json_t *object, const char *key);
json_t *put_array(json_t *object, const char *key);
json_t *append_object(json_t *array);

/* 0 if the object or the key is missing. */
uint64_t get_number(const json_t *object, const char *key);

#endif
