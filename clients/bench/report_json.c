#include "report.h"

#include "subject.h"
#include "team.h"
#include "verify.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void put_text(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c == '"' || *c == '\\')
            printf("\\%c", *c);
        else if (*c < ' ')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    putchar('"');
}

/* These print a member that follows another. */

static void text_member(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    put_text(text);
}

static void number_member(const char *key, double number)
{
    if (isfinite(number))
        printf(", \"%s\": %.6g", key, number);
    else
        printf(", \"%s\": null", key);
}

static void integer_member(const char *key, int64_t number)
{
    printf(", \"%s\": %" PRId64, key, number);
}

static void flag_member(const char *key, bool flag)
{
    printf(", \"%s\": %s", key, flag ? "true" : "false");
}

static void open_named(const char *before, const char *name)
{
    printf("%s{\"name\": ", before);
    put_text(name);
}

static void print_counts(const bfft_kernel_counts *counts)
{
    printf(", \"counted\": {\"blocks\": %" PRId64, counts->blocks);
    integer_member("resident_blocks", counts->resident_blocks);
    integer_member("loaded_bytes", counts->loaded_bytes);
    integer_member("stored_bytes", counts->stored_bytes);
    number_member("load_sector_use", counts->load_sector_use);
    number_member("store_sector_use", counts->store_sector_use);
    number_member("bank_conflicts", counts->bank_conflicts);
    putchar('}');
}

static void print_problem(const problem *p, const settings *s)
{
    text_member("kind", kind_names[p->kind]);
    text_member("precision", precision_names[p->precision]);
    printf(", \"lengths\": [");
    for (int axis = p->first; axis < p->ndim; axis++)
        printf("%s%" PRId64, axis > p->first ? ", " : "", p->lengths[axis]);
    putchar(']');
    integer_member("batch", problem_batch(p));
    flag_member("in_place", p->in_place);
    flag_member("callbacks", p->callbacks);
    flag_member("destroy_input", subject_may_destroy_input(s, p));
    text_member("in_layout", name_layout(p, BFFT_INPUT).text);
    text_member("out_layout", name_layout(p, BFFT_OUTPUT).text);
    integer_member("ranks", team_size());
    if (p->threads)
        integer_member("threads", p->threads);
    printf(", \"devices\": [");
    for (int i = 0; i < s->device_count; i++)
        printf("%s\"%s:%d\"", i ? ", " : "", backend_names[s->devices[i].backend],
               s->devices[i].index);
    putchar(']');
}

static void print_times(const result *r, const contender_result *c)
{
    number_member("best_seconds", c->time.best);
    number_member("median_seconds", c->time.median);
    integer_member("executions_per_turn", c->time.executions);
    if (r->checked)
        number_member("error", c->error);
}

static void print_peer(const char *before, const result *r, const contender_result *peer)
{
    open_named(before, peer->name);
    text_member("build", peer->build);
    number_member("plan_seconds", peer->plan_seconds);
    flag_member("from_wisdom", peer->from_wisdom);
    print_times(r, peer);
    putchar('}');
}

static void print_peers(const result *r)
{
    print_peer(", \"peer\": ", r, &r->of[r->best_peer]);
    printf(", \"peers\": [");
    for (int role = ROLE_PEER, count = 0; role < ROLE_COPY; role++)
        if (r->of[role].planned)
            print_peer(count++ ? ", " : "", r, &r->of[role]);
    putchar(']');
    number_member("ratio", result_ratio(r));
}

static void print_measurements(const result *r, const settings *s)
{
    text_member("device_name", r->device_name);
    print_times(r, &r->of[ROLE_BRICKFFT]);
    if (r->checked) {
        number_member("error_limit", verify_tolerance(&r->problem));
        flag_member("verified", r->verified);
    }
    number_member("gflops", result_gflops(r));
    number_member("copy_seconds", r->of[ROLE_COPY].time.best);
    number_member("copies", result_copies(r));
    printf(", \"phases\": [");
    for (int i = 0; i < r->phase_count; i++) {
        open_named(i ? ", " : "", r->phases[i].name);
        number_member("seconds", r->phases[i].seconds);
        putchar('}');
    }
    putchar(']');
    if (s->peer_count)
        print_peers(r);
}

static void print_plan(const result *r, const settings *s)
{
    number_member("plan_seconds", r->of[ROLE_BRICKFFT].plan_seconds);
    if (r->replan_seconds > 0)
        number_member("replan_seconds", r->replan_seconds);
    integer_member("array_bytes", r->array_bytes);
    integer_member("work_bytes", r->work_bytes);
    printf(", \"kernels\": [");
    for (int i = 0; i < r->kernel_count; i++) {
        open_named(i ? ", " : "", r->kernels[i].name);
        integer_member("threads", r->kernels[i].threads);
        integer_member("registers", r->kernels[i].registers);
        integer_member("spill_bytes", r->kernels[i].spill_bytes);
        integer_member("shared_bytes", r->kernels[i].shared_bytes);
        if (r->counts)
            print_counts(&r->counts[i]);
        putchar('}');
    }
    putchar(']');
    if (s->describe)
        text_member("description", r->description);
}

static void print_case(const char *before, const result *r, const settings *s)
{
    open_named(before, name_problem(&r->problem).text);
    print_problem(&r->problem, s);
    if (r->swept)
        text_member("value", r->swept);
    if (r->failure) {
        text_member("failure", r->failure);
        flag_member("unsupported", r->unsupported);
    } else {
        print_plan(r, s);
        if (s->compile_for)
            text_member("compile_for", s->compile_for);
        else
            print_measurements(r, s);
    }
    putchar('}');
}

static void single(const result *r, const settings *s)
{
    print_case("", r, s);
    putchar('\n');
}

static void suite_begin(const problem *problems, int count, const settings *s)
{
    (void)problems;
    (void)count;
    open_named("", s->suite);
    printf(", \"cases\": [");
}

static void suite_row(const result *r, const settings *s, bool first)
{
    print_case(first ? "\n" : ",\n", r, s);
}

static void suite_end(const summary *total, const settings *s)
{
    printf("\n]");
    integer_member("failures", total->failures);
    if (s->verify)
        integer_member("unchecked", total->unchecked);
    if (total->example && !s->compile_for)
        number_member("geometric_mean_copies", total->mean_copies);
    if (total->worst) {
        number_member("geometric_mean_ratio", total->mean_ratio);
        number_member("worst_ratio", result_ratio(total->worst));
        text_member("worst_case", name_problem(&total->worst->problem).text);
    }
    puts("}");
}

static void print_sweep(const result *results, const settings *s)
{
    open_named("", s->sweep.name);
    printf(", \"cases\": [");
    for (int i = 0; i < s->sweep.count; i++)
        suite_row(&results[i], s, i == 0);
    puts("\n]}");
}

const reporter json_reporter = {single, suite_begin, suite_row, suite_end, print_sweep};
