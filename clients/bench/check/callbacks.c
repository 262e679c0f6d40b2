#include "check/callbacks.h"

#include "support/failure.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

bool callback_is_wanted(const scenario *s, bfft_side side, int brick)
{
    return (s->flags & (side == BFFT_INPUT ? BFFT_LOAD_CALLBACKS : BFFT_STORE_CALLBACKS)) &&
           (brick == 0 || random_bits(s->seed + (uint64_t)brick) % 4 != 0);
}

int callback_tag(const callback *c)
{
    return c->brick + (int)c->side;
}

static int constant_in_code(const callback *c)
{
    return c->brick % 2;
}

double callback_factor(const callback *c, const int64_t *index)
{
    int64_t sum = callback_tag(c) + constant_in_code(c);
    for (int axis = 0; axis < c->scenario->ndim; axis++)
        sum += (axis + 1) * index[axis];
    return 1 << sum % 5;
}

static void visit(const callback *c, const bfft_span *span, void *to, const void *from)
{
    const bfft_precision precision = c->scenario->precision;
    const int parts = reals_per_element(c->scenario->kind, c->side);
    int64_t index[BFFT_MAX_DIMS];
    memcpy(index, span->index, sizeof index);
    for (int64_t i = 0; i < span->count; i++, index[span->axis]++) {
        const int64_t offset = span->offset + i * span->stride;
        const int64_t read = c->side == BFFT_INPUT ? offset : i;
        const int64_t write = c->side == BFFT_INPUT ? i : offset;
        for (int part = 0; part < parts; part++)
            set_real(to, precision, write * parts + part,
                     callback_factor(c, index) * get_real(from, precision, read * parts + part));
        c->data[1 + offset]++;
    }
}

static void load(const bfft_span *span, void *values, void *user)
{
    visit(user, span, values, span->buffer);
}

static void store(const bfft_span *span, const void *values, void *user)
{
    visit(user, span, span->buffer, values);
}

static bool set_source(bfft_exec *exec, const callback *c)
{
    const bool loads = c->side == BFFT_INPUT;
    const int parts = reals_per_element(c->scenario->kind, c->side);
    char source[1024];
    snprintf(source, sizeof source,
             "void %s *values, void *user)\n"
             "{\n"
             "    int *data = (int *)user;\n"
             "    int64_t sum = data[0] + %d;\n"
             "    for (int axis = 0; axis < %d; axis++)\n"
             "        sum += (axis + 1) * span->index[axis];\n"
             "    const bfft_real factor = (bfft_real)(1 << sum %% 5);\n"
             "    bfft_real *element = (bfft_real *)span->buffer + %d * span->offset;\n"
             "    for (int part = 0; part < %d; part++)\n"
             "        %s;\n"
             "    data[1 + span->offset] += 1;\n"
             "}\n",
             loads ? "bfft_load(const bfft_span *span, void"
                   : "bfft_store(const bfft_span *span, const void",
             constant_in_code(c), c->scenario->ndim, parts, parts,
             loads ? "((bfft_real *)values)[part] = factor * element[part]"
                   : "element[part] = factor * ((const bfft_real *)values)[part]");
    return succeeded(loads ? bfft_exec_set_load_source(exec, c->brick, source, c->data)
                           : bfft_exec_set_store_source(exec, c->brick, source, c->data));
}

bool callback_set(bfft_exec *exec, callback *c, bfft_backend backend)
{
    if (backend != BFFT_CPU)
        return set_source(exec, c);
    return succeeded(c->side == BFFT_INPUT ? bfft_exec_set_load(exec, c->brick, load, c)
                                           : bfft_exec_set_store(exec, c->brick, store, c));
}
