#include "api/lone_line.h"

#include "base/status.h"
#include "kernels/cpu/cpu.h"
#include "setup/options.h"

#include <fenv.h>
#include <stdlib.h>

struct bfft_lone_line {
    bfft_pass pass;
    bfft_segment segments[BFFT_SIDE_COUNT];
    bfft_cpu_pass *prepared;
};

static void write_pass(bfft_lone_line *made, const bfft_line_query *query)
{
    const bfft_line *line = &query->line;
    bfft_pass *pass = &made->pass;
    pass->ndim = 1;
    pass->extent[0] = line->length;
    bfft_pass_add_op(pass, (bfft_op){.kind = BFFT_OP_TRANSFORM, .line = *line});
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        bool loads = side == BFFT_INPUT;
        made->segments[side] = (bfft_segment){.end = loads ? bfft_line_input_count(line)
                                                           : bfft_line_output_count(line),
                                              .buffer = (int)side,
                                              .stride = {1},
                                              .re_scale = 1,
                                              .im_scale = 1,
                                              .format = BFFT_STORAGE_NATIVE};
        pass->views[side] =
            (bfft_view){.real = loads ? query->real : bfft_line_gives_reals(line, query->real),
                        .segment_count = 1,
                        .segments = &made->segments[side]};
    }
    bfft_pass_validate(pass);
}

static bfft_status create(bfft_lone_line **line, const bfft_transform *transform)
{
    bfft_isa isa = bfft_cpu_best_isa();
    bfft_limits limits = bfft_cpu_limits(isa, transform->precision);
    bfft_line_query query = {.line = bfft_transform_line(transform, 0),
                             .real = transform->kind == BFFT_R2C || transform->kind == BFFT_R2R,
                             .contiguous = true,
                             .plain = true,
                             .lines = 1};
    bool has_parts_apart = !query.real && bfft_line_is_trig(&query.line);
    if (query.line.length < 2 || has_parts_apart || !bfft_cpu_rules.takes_line(&limits, &query) ||
        bfft_options_are_in_environment())
        return BFFT_OK;
    bfft_lone_line *made = calloc(1, sizeof *made);
    if (!made)
        return BFFT_OUT_OF_MEMORY();
    made->pass.precision = transform->precision;
    made->pass.scale = transform->scale;
    write_pass(made, &query);
    bfft_status status = bfft_cpu_pass_create(&made->prepared, &made->pass, NULL, isa, 1);
    if (status == BFFT_OK)
        *line = made;
    else
        free(made);
    return status;
}

bfft_status bfft_internal_line_create(bfft_lone_line **line, bfft_kind kind,
                                      bfft_precision precision, bfft_axis axis, int64_t length,
                                      double scale)
{
    *line = NULL;
    /* As in bfft_plan_create, shared tables must not depend on the caller's rounding. */
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    bfft_status status = create(line, &(bfft_transform){.kind = kind,
                                                        .precision = precision,
                                                        .ndim = 1,
                                                        .lengths = {length},
                                                        .axes = {axis},
                                                        .scale = scale});
    fesetenv(&mode);
    return status;
}

bfft_status bfft_internal_line_get_bytes(const bfft_lone_line *line, int64_t *held,
                                         int64_t *scratch)
{
    max_align_t room[32];
    bfft_pool pool = bfft_pool_within(room, sizeof room);
    bfft_cpu_table_tally tally = {.pool = &pool};
    *held = sizeof *line;
    *scratch = bfft_cpu_pass_scratch_bytes(line->prepared);
    bfft_status status = bfft_cpu_pass_count_bytes(line->prepared, &tally, held);
    *held += bfft_cpu_table_tally_bytes(&tally);
    bfft_pool_free(&pool);
    return status;
}

void bfft_internal_line_run(const bfft_lone_line *line, void *in, void *out, void *scratch)
{
    bfft_cpu_pass_run(line->prepared, (void *[]){in, out}, NULL, scratch);
}

void bfft_internal_line_destroy(bfft_lone_line *line)
{
    if (!line)
        return;
    bfft_cpu_pass_abandon_tables(line->prepared);
    bfft_cpu_pass_destroy(line->prepared);
    free(line);
}
