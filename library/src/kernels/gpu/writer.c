/* Collects the parts of a kernel's text, and joins them behind a fixed prelude. An argument's
 * declaration and its value are added by the same call, so the two stay in the same order. */
#include "kernels/gpu/writer.h"

#include "base/arithmetic.h"
#include "base/assertions.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static const char prelude[] =
    "#define int64_t long long\n"
    "#define BFFT_INLINE static inline __attribute__((always_inline))\n"
    "#define BFFT_UNROLL _Pragma(\"unroll\")\n"
    "#define BFFT_ROLLED _Pragma(\"unroll 1\")\n"
    "#define BFFT_UNROLL_SOME _Pragma(\"unroll 8\")\n"
    "#ifndef BFFT_INSTRUMENTED\n"
    "#define BFFT_IN_STEP()\n"
    "#define BFFT_LOAD(pointer) (*(pointer))\n"
    "#define BFFT_STORE(pointer, value) (*(pointer) = (value))\n"
    "#define BFFT_SHARED(pointer) (*(pointer))\n"
    "#define BFFT_DECLARE_SHARED(name) extern __shared__ __attribute__((aligned(16))) char name[]\n"
    "#endif\n"
    "typedef bfft_real bfft_lane;\n"
    "typedef struct __attribute__((aligned(2 * sizeof(bfft_real)))) bfft_complex {\n"
    "    bfft_real re, im;\n"
    "} bfft_complex;\n"
    /* Read-only loads may move ahead of barriers and stores. */
    "#ifdef __CUDA_ARCH__\n"
    "BFFT_INLINE bfft_complex bfft_read_only(const bfft_complex *p)\n"
    "{\n"
    "    const BFFT_PAIR pair = __ldg((const BFFT_PAIR *)p);\n"
    "    bfft_complex z = {pair.x, pair.y};\n"
    "    return z;\n"
    "}\n"
    "#define BFFT_TABLE(pointer) bfft_read_only(pointer)\n"
    "#else\n"
    "#define BFFT_TABLE(pointer) (*(pointer))\n"
    "#endif\n"
    /* AMD's compiler would copy all arguments into each thread's scratch memory to index them. */
    "#ifdef __AMDGCN__\n"
    "#define BFFT_UNCOPIED(name) (*(const bfft_arguments *)__builtin_amdgcn_kernarg_segment_ptr())\n"
    "#else\n"
    "#define BFFT_UNCOPIED(name) name\n"
    "#endif\n"
    "typedef struct bfft_span {\n"
    "    void *buffer;\n"
    "    int64_t offset, stride, count;\n"
    "    int axis;\n"
    "    int64_t index[8];\n"
    "} bfft_span;\n"
    "BFFT_INLINE void bfft_call0(const bfft_span *, void *, void *);\n"
    "BFFT_INLINE void bfft_call1(const bfft_span *, void *, void *);\n"
    "BFFT_INLINE void bfft_call2(const bfft_span *, void *, void *);\n"
    "BFFT_INLINE bfft_complex bfft_make(bfft_real re, bfft_real im)\n"
    "{\n"
    "    bfft_complex z = {re, im};\n"
    "    return z;\n"
    "}\n"
    "BFFT_INLINE bfft_complex bfft_times(bfft_complex x, bfft_complex y)\n"
    "{\n"
    "    return bfft_make(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);\n"
    "}\n"
    "BFFT_INLINE void bfft_scale(bfft_real *re, bfft_real *im, bfft_complex y)\n"
    "{\n"
    "    bfft_complex z = bfft_times(bfft_make(*re, *im), y);\n"
    "    *re = z.re;\n"
    "    *im = z.im;\n"
    "}\n";

bfft_writer bfft_writer_start(bfft_gpu_kernel *kernel, const bfft_launch *launch, int number,
                              bool wide)
{
    const bfft_pass *largest = bfft_launch_largest(launch);
    bfft_writer w = {
        .kernel = kernel, .launch = launch, .pass = launch->passes[number], .wide = wide};
    w.dim_count = bfft_pass_unit_dims(largest, w.dims);
    /* The slowest axis of a cube has one other dimension, and the middle one has two. With a spare
     * one, whose coordinate is always 0, both have the same text. */
    if (w.dim_count == 1 && largest->ndim == 2 && bfft_view_is_strided(largest, BFFT_INPUT) &&
        bfft_pass_first_line(largest)->kind != BFFT_LINE_COPY)
        w.dims[w.dim_count++] = largest->ndim;
    w.dim_count += bfft_pass_is_plane(largest);
    const bfft_op *meeting = bfft_pass_meeting(largest);
    if (meeting && meeting->line.dim != largest->views[BFFT_INPUT].dim)
        w.dims[w.dim_count++] = meeting->line.dim;
    return w;
}

void bfft_writer_add_word(bfft_writer *w, bfft_word word)
{
    w->failed |= w->kernel->word_count == BFFT_MAX_WORDS;
    if (!w->failed)
        w->kernel->words[w->kernel->word_count++] = word;
}

void bfft_writer_add_integer(bfft_writer *w, const char *name, int number, int64_t value)
{
    bfft_text_add(&w->members, "    int64_t %s%d;\n", name, number);
    bfft_writer_add_word(w, (bfft_word){.value = value});
}

int bfft_writer_pack_complex(const bfft_writer *w, double re, double im, bfft_word *words)
{
    int64_t bits[2] = {0, 0};
    if (w->pass->precision == BFFT_F64)
        memcpy(bits, (double[]){re, im}, 2 * sizeof(double));
    else
        memcpy(bits, (float[]){(float)re, (float)im}, 2 * sizeof(float));
    int count = w->pass->precision == BFFT_F64 ? 2 : 1;
    for (int i = 0; i < count; i++)
        words[i] = (bfft_word){.value = bits[i]};
    return count;
}

void *bfft_writer_add_table(bfft_writer *w, const char *type, const char *name, int number,
                            int64_t bytes)
{
    bfft_gpu_kernel *kernel = w->kernel;
    int64_t offset = w->table_bytes;
    w->table_bytes += bfft_round_up(bytes, 128);
    bfft_text_add(&w->members, "    const %s *%s%d;\n", type, name, number);
    bfft_writer_add_word(w, (bfft_word){.kind = BFFT_WORD_TABLE, .value = offset});
    if (w->failed || w->pass != w->launch->passes[0])
        return NULL;
    char *table = realloc(kernel->table, (size_t)w->table_bytes);
    w->failed = !table;
    if (!table)
        return NULL;
    memset(table + offset, 0, (size_t)(w->table_bytes - offset));
    kernel->table = table;
    kernel->table_bytes = w->table_bytes;
    return table + offset;
}

void bfft_writer_add_division(bfft_writer *w, bfft_text *text, int number, int64_t extent,
                              const char *variable, const char *digit)
{
    bfft_writer_add_integer(w, "extent", number, extent);
    if (w->wide) {
        bfft_text_add(text,
                      "    %s = %s %% a->extent%d;\n"
                      "    %s /= a->extent%d;\n",
                      digit, variable, number, variable, number);
        return;
    }
    /* Below 2^31, a multiplication by the rounded-up reciprocal divides exactly. */
    int shift = 31;
    while ((INT64_C(1) << (shift - 31)) < extent)
        shift++;
    bfft_writer_add_integer(w, "reciprocal", number, bfft_ceil_div(INT64_C(1) << shift, extent));
    bfft_writer_add_integer(w, "shift", number, shift);
    bfft_text_add(
        text,
        "    {\n"
        "        int quotient = (int)((unsigned long long)(unsigned)%s * (unsigned)a->reciprocal%d >> (int)a->shift%d);\n"
        "        %s = %s - quotient * (int)a->extent%d;\n"
        "        %s = quotient;\n"
        "    }\n",
        variable, number, number, digit, variable, number, variable);
}

/* A block finds its pass by its number. The order of blocks is an argument too, so that kernels
 * which differ only in that are compiled once. */
static void write_body(const bfft_writer *w, bfft_text *body)
{
    bfft_text_add(
        body,
        "{\n"
        "    const unsigned thread = threadIdx.x;\n"
        "    const int number = (int)arguments.start + (int)arguments.step * (int)blockIdx.x;\n"
        "    const int pass = 0");
    for (int i = 1; i < w->launch->count; i++)
        bfft_text_add(body, " + (number >= (int)arguments.first_block[%d])", i);
    bfft_text_add(body,
                  ";\n"
                  "    const bfft_pass *a = &%s.passes[pass];\n"
                  "    const bfft_index block = number%s;\n"
                  "%s}\n",
                  w->launch->count > 1 ? "BFFT_UNCOPIED(arguments)" : "arguments",
                  w->launch->count > 1 ? " - (int)BFFT_UNCOPIED(arguments).first_block[pass]" : "",
                  w->body.data);
}

static void write_definitions(const bfft_writer *w, bfft_text *source)
{
    const char *real = w->pass->precision == BFFT_F64 ? "double" : "float";
    bfft_text_add(source,
                  "typedef %s bfft_real;\n"
                  "#define BFFT_PAIR %s2\n"
                  "%stypedef %s bfft_index;\n",
                  real, real, prelude, w->wide ? "int64_t" : "int");
    bfft_text_add(source,
                  "%stypedef struct bfft_pass {\n"
                  "%s} bfft_pass;\n"
                  "typedef struct bfft_arguments {\n"
                  "    int64_t start, step, first_block[%d];\n"
                  "    bfft_pass passes[%d];\n"
                  "} bfft_arguments;\n"
                  "%s",
                  w->types.data, w->members.data, w->launch->count, w->launch->count,
                  w->functions.data);
}

bfft_status bfft_writer_finish(bfft_writer *w)
{
    bfft_gpu_kernel *kernel = w->kernel;
    bfft_text *parts[] = {&w->types, &w->members, &w->functions, &w->body};
    for (int i = 0; i < BFFT_COUNT_OF(parts); i++)
        w->failed |= parts[i]->failed || !parts[i]->data;
    if (w->failed)
        return BFFT_OUT_OF_MEMORY();
    if (w->pass == w->launch->passes[0]) {
        write_definitions(w, &kernel->definitions);
        write_body(w, &kernel->body);
    }
    if (kernel->definitions.failed || kernel->body.failed)
        return BFFT_OUT_OF_MEMORY();
    for (int i = 0; i < BFFT_COUNT_OF(parts); i++)
        BFFT_ASSERT(strstr(parts[i] == &w->body ? kernel->body.data : kernel->definitions.data,
                           parts[i]->data));
    return BFFT_OK;
}

void bfft_writer_free(bfft_writer *w)
{
    bfft_text_free(&w->types);
    bfft_text_free(&w->members);
    bfft_text_free(&w->functions);
    bfft_text_free(&w->body);
}
