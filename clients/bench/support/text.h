#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stddef.h>

/* Adds to the string in `text`, as far as its `size` allows. */
void append_text(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define APPEND(array, ...) append_text(array, sizeof(array), __VA_ARGS__)

#endif
