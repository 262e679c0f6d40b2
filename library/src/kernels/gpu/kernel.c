/* The way into the generator. A kernel is generated once for a launch, without callbacks. Its full
 * text is then put together for each set of callbacks, and its arguments for each launch. */
#include "kernels/gpu/kernel.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "kernels/gpu/copy.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define CROWDING_LINE_BYTES (64 << 10)

/* These are the words before those of the passes: the text's start, step and first_block. */
enum { START_WORD, STEP_WORD, FIRST_BLOCK_WORDS };

/* Frees the writer, whether or not it has succeeded. */
static bfft_status finish(bfft_writer *w, bfft_status status)
{
    if (status == BFFT_OK)
        status = bfft_writer_finish(w);
    bfft_writer_free(w);
    return status;
}

static bfft_status write_copy(bfft_gpu_kernel *kernel, const bfft_launch *launch)
{
    const bfft_pass *pass = launch->passes[0];
    bfft_copy_order order = bfft_copy_order_of(pass);
    int64_t block_elements = (int64_t)BFFT_COPY_THREADS * BFFT_COPY_DEPTH;
    kernel->threads = BFFT_COPY_THREADS;
    kernel->blocks = bfft_ceil_div(order.total, block_elements);
    snprintf(kernel->name, sizeof kernel->name, "bfft_%s_%s",
             pass->views[BFFT_OUTPUT].adds ? "add" : "copy",
             pass->precision == BFFT_F64 ? "f64" : "f32");
    bfft_writer w = bfft_writer_start(kernel, launch, 0, order.total + block_elements > INT32_MAX);
    return finish(&w, bfft_copy_write(&w, &order));
}

static bfft_status write_transform(bfft_gpu_kernel *kernel, const bfft_launch *launch,
                                   const bfft_gpu_target *target)
{
    bfft_schedule s;
    BFFT_TRY(bfft_schedule_make(&s, bfft_launch_largest(launch), target, launch->wishes));
    bfft_stockham_name(&s, kernel->name, sizeof kernel->name);
    kernel->threads = s.shape.threads;
    kernel->shared_bytes = s.shared_bytes;
    kernel->is_crowded =
        s.problem.broad || s.shape.radices[0].product * s.problem.value_bytes > CROWDING_LINE_BYTES;
    kernel->min_blocks = target->bounds_blocks ? s.shape.min_blocks : 1;
    for (int i = 0; i < launch->count; i++) {
        kernel->words[FIRST_BLOCK_WORDS + i].value = kernel->blocks;
        kernel->blocks += bfft_ceil_div(
            bfft_unit_order_of(launch, launch->passes[i], s.shape.units).total, s.shape.units);
        bfft_writer w = bfft_writer_start(kernel, launch, i, s.problem.units > INT32_MAX / 2);
        BFFT_TRY(finish(&w, bfft_stockham_write(&w, &s)));
    }
    return BFFT_OK;
}

static bfft_status write_kernel(bfft_gpu_kernel *kernel, const bfft_launch *launch,
                                const bfft_gpu_target *target)
{
    bfft_pass first;
    bfft_launch lines = bfft_launch_as_lines(launch, &first);
    kernel->words = calloc(BFFT_MAX_WORDS, sizeof *kernel->words);
    if (!kernel->words)
        return BFFT_OUT_OF_MEMORY();
    kernel->word_count = FIRST_BLOCK_WORDS + launch->count;
    BFFT_TRY(bfft_pass_first_line(&first)->kind == BFFT_LINE_COPY
                 ? write_copy(kernel, &lines)
                 : write_transform(kernel, &lines, target));
    kernel->words[START_WORD].value = launch->backwards ? kernel->blocks - 1 : 0;
    kernel->words[STEP_WORD].value = launch->backwards ? -1 : 1;
    return BFFT_OK;
}

bfft_status bfft_gpu_kernel_create(bfft_gpu_kernel *kernel, const bfft_launch *launch,
                                   const bfft_gpu_target *target)
{
    *kernel = (bfft_gpu_kernel){.min_blocks = 1};
    bfft_status status = write_kernel(kernel, launch, target);
    if (status == BFFT_OK && (kernel->blocks > INT32_MAX ||
                              kernel->blocks * kernel->threads > target->max_launch_threads))
        status = BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                           "a brick needs %" PRId64
                           " blocks of %d threads, more than %s can launch; split it",
                           kernel->blocks, kernel->threads, target->architecture);
    if (status != BFFT_OK)
        bfft_gpu_kernel_free(kernel);
    return status;
}

void bfft_gpu_kernel_free(bfft_gpu_kernel *kernel)
{
    bfft_text_free(&kernel->definitions);
    bfft_text_free(&kernel->body);
    free(kernel->words);
    free(kernel->table);
    *kernel = (bfft_gpu_kernel){0};
}

void bfft_gpu_kernel_write(const bfft_gpu_kernel *kernel,
                           const bfft_gpu_callback callbacks[BFFT_OPERAND_COUNT], int min_blocks,
                           bfft_text *text)
{
    for (int side = 0; side < BFFT_OPERAND_COUNT; side++)
        bfft_text_add(text, "#define BFFT_CALLBACK%d %d\n", side,
                      callbacks[side].source || callbacks[side].linked);
    bfft_text_add(
        text,
        "%sextern \"C\" __global__ void __launch_bounds__(%d, %d) %s(const bfft_arguments arguments)\n"
        "%s",
        kernel->definitions.data, kernel->threads, min_blocks, kernel->name, kernel->body.data);
    /* Users' code comes last, so that their macros cannot touch the kernel. Namespaces let the
     * callbacks use the same names. */
    for (int side = 0; side < BFFT_OPERAND_COUNT; side++) {
        const char *verb = bfft_callback_name((bfft_side)side),
                   *qualifier = side == BFFT_OUTPUT ? "const " : "";
        if (callbacks[side].linked)
            bfft_text_add(
                text,
                "extern \"C\" __device__ void bfft_%s(const bfft_span *, %svoid *, void *);\n",
                verb, qualifier);
        else if (callbacks[side].source)
            bfft_text_add(text,
                          "namespace bfft_user%d {\n"
                          "#line 1 \"%s callback\"\n"
                          "%s\n"
                          "\n"
                          "}\n",
                          side, verb, callbacks[side].source);
        else
            continue;
        bfft_text_add(
            text,
            "#line 1 \"the call of the %s callback\"\n"
            "BFFT_INLINE void bfft_call%d(const bfft_span *bfft_a, void *bfft_b, void *bfft_c)\n"
            "{\n"
            "    ",
            verb, side);
        if (callbacks[side].source)
            bfft_text_add(text, "bfft_user%d::", side);
        bfft_text_add(text,
                      "bfft_%s(bfft_a, bfft_b, bfft_c);\n"
                      "}\n",
                      verb);
    }
}

void bfft_gpu_kernel_bind(const bfft_gpu_kernel *kernel, void *const *buffers, void *table,
                          void *const users[BFFT_OPERAND_COUNT], uint64_t *arguments)
{
    for (int i = 0; i < kernel->word_count; i++) {
        const bfft_word *word = &kernel->words[i];
        const void *base = word->kind == BFFT_WORD_BUFFER  ? buffers[word->buffer]
                           : word->kind == BFFT_WORD_TABLE ? table
                           : word->kind == BFFT_WORD_USER  ? users[word->buffer]
                                                           : NULL;
        arguments[i] = (uint64_t)(uintptr_t)base + (uint64_t)word->value;
    }
}
