#include "report.h"

#include "peers/peer.h"
#include "subject.h"
#include "support/failure.h"
#include "team.h"
#include "verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct quantity {
    char text[32];
} quantity;

static quantity as_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; unit < 3 && seconds < 1; unit++)
        seconds *= 1000;
    quantity q;
    snprintf(q.text, sizeof q.text, "%.*f %s",
             seconds < 10    ? 3
             : seconds < 100 ? 2
                             : 1,
             seconds, units[unit]);
    return q;
}

static quantity as_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double value = (double)bytes;
    int unit = 0;
    for (; unit < 3 && value >= 1024; unit++)
        value /= 1024;
    quantity q;
    snprintf(q.text, sizeof q.text, "%.4g %s", value, units[unit]);
    return q;
}

static void print_machine(const result *r, const settings *s)
{
    printf("%s on %d rank%s,", r->of[ROLE_BRICKFFT].name, team_size(), team_size() > 1 ? "s" : "");
    for (int i = 0; i < s->device_count; i++) {
        printf("%s%s", i ? "," : " ", backend_names[s->devices[i].backend]);
        if (s->devices[i].backend != BFFT_CPU)
            printf(":%d", s->devices[i].index);
    }
    if (s->compile_for)
        printf(" (compiled for %s, not run)", s->compile_for);
    else if (s->devices[0].backend != BFFT_CPU)
        printf(" (%s)", r->device_name);
    putchar('\n');
    if (strcasestr(r->device_name, "simulat"))
        puts("The GPU is simulated: these times say nothing about hardware.");
}

static bool is_same_launch(const result *r, int a, int b)
{
    return strcmp(r->kernels[a].name, r->kernels[b].name) == 0 &&
           r->kernels[a].registers == r->kernels[b].registers &&
           r->kernels[a].threads == r->kernels[b].threads &&
           (!r->counts || (r->counts[a].loaded_bytes == r->counts[b].loaded_bytes &&
                           r->counts[a].load_sector_use == r->counts[b].load_sector_use));
}

static void print_kernel(const result *r, int index, int launches)
{
    const bfft_kernel_info *k = &r->kernels[index];
    printf("  kernel    %s: %" PRId64 " threads, %" PRId64 " registers, %" PRId64
           " spill bytes, %" PRId64 " shared bytes",
           k->name, k->threads, k->registers, k->spill_bytes, k->shared_bytes);
    if (launches > 1)
        printf("; %d launches", launches);
    putchar('\n');
    if (!r->counts)
        return;
    const bfft_kernel_counts *c = &r->counts[index];
    printf("  counted   %s loaded and %s stored, sector use %.2f and %.2f, bank conflicts %.2f, "
           "%" PRId64 " blocks, %" PRId64 " resident\n",
           as_bytes(c->loaded_bytes).text, as_bytes(c->stored_bytes).text, c->load_sector_use,
           c->store_sector_use, c->bank_conflicts, c->blocks, c->resident_blocks);
}

/* Slabs launch the same few kernels again and again, so a long list has each only once. */
static void print_kernels(const result *r)
{
    enum { LONGEST_FULL_LIST = 16 };
    for (int i = 0; i < r->kernel_count; i++) {
        int earlier = 0, later = 0;
        for (int k = 0; k < r->kernel_count && r->kernel_count > LONGEST_FULL_LIST; k++) {
            earlier += k < i && is_same_launch(r, i, k);
            later += k > i && is_same_launch(r, i, k);
        }
        if (earlier == 0)
            print_kernel(r, i, 1 + later);
    }
}

static void print_insides(const result *r, const settings *s)
{
    for (int i = 0; i < r->phase_count; i++)
        printf("  phase     %10s  %s\n", as_time(r->phases[i].seconds).text, r->phases[i].name);
    print_kernels(r);
    if (s->describe)
        puts(r->description);
}

static void print_peer(const result *r, const contender_result *other)
{
    printf("  peer      %s%s\n", other->name,
           r->problem.callbacks ? ", after a separate multiply" : "");
    if (other->build[0])
        printf("            %s\n", other->build);
    printf("            plan %s%s, best %s, median %s", as_time(other->plan_seconds).text,
           other->from_wisdom ? " from wisdom" : "", as_time(other->time.best).text,
           as_time(other->time.median).text);
    if (r->checked)
        printf(", error %.2g", other->error);
    putchar('\n');
}

static void print_peers(const result *r, const settings *s)
{
    for (int i = 0; i < s->peer_count; i++)
        if (r->of[ROLE_PEER + i].planned)
            print_peer(r, &r->of[ROLE_PEER + i]);
        else
            printf("  peer      %s does not cover this problem\n", s->peers[i]->name);
    if (subject_may_destroy_input(s, &r->problem))
        puts("            a peer destroys its input, so BrickFFT has BFFT_DESTROY_INPUT");
    printf("  ratio     %.2f (the %speer's best time over BrickFFT's)\n", result_ratio(r),
           s->peer_count > 1 ? "fastest " : "");
}

static void single(const result *r, const settings *s)
{
    const contender_result *own = &r->of[ROLE_BRICKFFT];
    print_machine(r, s);
    printf("%s\n  plan      %s", name_problem(&r->problem).text, as_time(own->plan_seconds).text);
    if (r->replan_seconds > 0)
        printf(", and at best %s when made again", as_time(r->replan_seconds).text);
    putchar('\n');
    if (!s->compile_for) {
        printf("  time      best %s, median %s\n", as_time(own->time.best).text,
               as_time(own->time.median).text);
        printf("  speed     %.2f GFLOP/s, %.2f times a copy of the array (%s)\n", result_gflops(r),
               result_copies(r), as_time(r->of[ROLE_COPY].time.best).text);
    }
    printf("  memory    %s of arrays and %s of work%s\n", as_bytes(r->array_bytes).text,
           as_bytes(r->work_bytes).text, team_size() > 1 ? " on a rank" : "");
    print_insides(r, s);
    if (s->peer_count)
        print_peers(r, s);
    if (s->verify)
        printf("  verify    %s: relative L2 error %.2g, limit %.2g\n",
               r->verified ? "passed" : "FAILED", own->error, verify_tolerance(&r->problem));
}

static bool has_launches(const settings *s)
{
    return s->devices[0].backend != BFFT_CPU;
}

/* Of the first column, which fits the suite's longest name. */
static int name_width;

static void suite_begin(const problem *problems, int count, const settings *s)
{
    for (const problem *p = problems; p < problems + count; p++) {
        /* A race fixes the threads, which then join the name. */
        const size_t more = s->peer_count && !p->threads ? strlen(" threads=99") : 0;
        const int width = (int)(strlen(name_problem(p).text) + more);
        name_width = width > name_width ? width : name_width;
    }
    if (s->compile_for)
        return;
    printf("%-*s %10s", name_width, "case", "BrickFFT");
    for (int i = 0; i < s->peer_count; i++)
        printf(" %10s", s->peers[i]->name);
    if (s->peer_count)
        printf(" %6s", "ratio");
    printf(" %7s%s", "copies", has_launches(s) ? " launches" : "");
    printf(" %10s %10s%s", "plan", "again", s->peer_count ? "     peer's" : "");
    if (s->verify)
        printf(" %8s%s", "error", s->peer_count ? "   peer's" : "");
    putchar('\n');
}

static void print_time_cell(bool measured, double seconds)
{
    printf(" %10s", measured ? as_time(seconds).text : "-");
}

static void print_cells(const result *r, const settings *s)
{
    const contender_result *own = &r->of[ROLE_BRICKFFT], *fastest = &r->of[r->best_peer];
    for (int role = ROLE_BRICKFFT; role < ROLE_PEER + s->peer_count; role++)
        print_time_cell(r->of[role].planned, r->of[role].time.best);
    if (s->peer_count)
        printf(" %6.2f", result_ratio(r));
    printf(" %7.2f", result_copies(r));
    if (has_launches(s))
        printf(" %8d", r->kernel_count);
    print_time_cell(true, own->plan_seconds);
    print_time_cell(r->replan_seconds > 0, r->replan_seconds);
    if (s->peer_count)
        print_time_cell(true, fastest->plan_seconds);
    if (r->checked)
        printf(" %8.1e", own->error);
    if (r->checked && s->peer_count)
        printf(" %8.1e", fastest->error);
    if (s->verify && !r->checked)
        printf("  too long to verify");
    if (!result_is_good(r))
        printf(" FAILED");
}

static void suite_row(const result *r, const settings *s, bool first)
{
    (void)first;
    printf("%-*s", s->compile_for ? 0 : name_width, name_problem(&r->problem).text);
    if (r->failure)
        printf(" FAILED: %s", r->failure);
    else if (!s->compile_for)
        print_cells(r, s);
    putchar('\n');
    if (!r->failure && (s->describe || s->compile_for))
        print_insides(r, s);
}

/* Each precision of a peer may be a file of its own. A suite lists one precision after the other.
 */
static void print_builds(const summary *total, int role)
{
    const char *last = "";
    for (const result *r = total->results; r < total->results + total->cases; r++)
        if (r->of[role].build[0] && strcmp(r->of[role].build, last) != 0) {
            last = r->of[role].build;
            printf("Peer: %s\n", last);
        }
}

static void suite_end(const summary *total, const settings *s)
{
    const int before_ratio = name_width + 11 * (1 + s->peer_count);
    if (total->example && !s->compile_for) {
        printf("%-*s", before_ratio, "geometric mean");
        if (s->peer_count)
            printf(" %6.2f", total->mean_ratio);
        printf(" %7.2f\n", total->mean_copies);
    }
    if (total->worst && total->example) {
        printf("worst: %-*s %6.2f\n", before_ratio - 7, name_problem(&total->worst->problem).text,
               result_ratio(total->worst));
        printf("Best of %d turns; ratio is the time of %s over BrickFFT's.\n", s->rounds,
               s->peer_count > 1 ? "the fastest peer" : total->example->of[ROLE_PEER].name);
        for (int i = 0; i < s->peer_count; i++)
            print_builds(total, ROLE_PEER + i);
        if (peers_destroy_c2r_input(s))
            puts("Where a peer may destroy its input, BrickFFT has BFFT_DESTROY_INPUT.");
    }
    if (total->example)
        print_machine(total->example, s);
    printf("%d cases in %.1f s, %d failed", total->cases, total->seconds, total->failures);
    if (total->unchecked)
        printf(", %d not verified", total->unchecked);
    putchar('\n');
}

typedef struct sweep_row {
    const char *name;
    quantity cells[MAX_SWEEP];
} sweep_row;

/* Plans differ in their phases, so each phase goes in the next row of its name, or in a new one. */
static int merge_phases(sweep_row *rows, int count, const result *r, int column)
{
    int next = 0;
    for (const phase *p = r->phases; p < r->phases + r->phase_count; p++) {
        int row = next;
        while (row < count && strcmp(rows[row].name, p->name) != 0)
            row++;
        if (row == count) {
            row = next;
            memmove(rows + row + 1, rows + row, (size_t)(count++ - row) * sizeof *rows);
            rows[row] = (sweep_row){.name = p->name};
        }
        rows[row].cells[column] = as_time(p->seconds);
        next = row + 1;
    }
    return count;
}

static int column_width(const result *r)
{
    int head = (int)strlen(r->swept);
    return head > 10 ? head : 10;
}

/* Has a column for each result that ran. */
static void print_table(const result *const *ran, int columns, const settings *s)
{
    enum { HEAD, BEST, MEDIAN, PLAN, WORK, ERROR, PHASES };
    int room = PHASES, phases = 0;
    for (int i = 0; i < columns; i++)
        room += ran[i]->phase_count;
    sweep_row *rows = allocate((size_t)room, sizeof *rows);
    const char *const names[] = {s->sweep.name, "best", "median", "plan", "work", "error"};
    for (int i = 0; i < columns; i++) {
        const contender_result *own = &ran[i]->of[ROLE_BRICKFFT];
        snprintf(rows[HEAD].cells[i].text, sizeof(quantity), "%s", ran[i]->swept);
        rows[BEST].cells[i] = as_time(own->time.best);
        rows[MEDIAN].cells[i] = as_time(own->time.median);
        rows[PLAN].cells[i] = as_time(own->plan_seconds);
        rows[WORK].cells[i] = as_bytes(ran[i]->work_bytes);
        snprintf(rows[ERROR].cells[i].text, sizeof(quantity), "%.2g", own->error);
        phases = merge_phases(rows + PHASES, phases, ran[i], i);
    }
    for (int row = 0; row < PHASES + phases; row++) {
        if (row == ERROR && !s->verify)
            continue;
        if (row == PHASES)
            puts("phases, with no overlap:");
        printf("  %-26s", row < PHASES ? names[row] : rows[row].name);
        for (int i = 0; i < columns; i++)
            printf(" %*s", column_width(ran[i]),
                   rows[row].cells[i].text[0] ? rows[row].cells[i].text : "-");
        putchar('\n');
    }
    free(rows);
}

static void print_sweep(const result *results, const settings *s)
{
    const result *ran[MAX_SWEEP], *end = results + s->sweep.count;
    int columns = 0;
    for (const result *r = results; r < end; r++)
        if (!r->failure)
            ran[columns++] = r;
    if (columns) {
        print_machine(ran[0], s);
        puts(name_problem(&s->problem).text);
        print_table(ran, columns, s);
    }
    for (const result *r = results; r < end; r++) {
        if (!result_is_good(r))
            printf("%s=%s %s: %s\n", s->sweep.name, r->swept, r->unsupported ? "skipped" : "FAILED",
                   r->failure ? r->failure : "the error is over the limit");
        if (!r->failure && s->describe)
            printf("%s=%s: %s", s->sweep.name, r->swept, r->description);
    }
}

const reporter text_reporter = {single, suite_begin, suite_row, suite_end, print_sweep};
