/* Gathering takes two rounds. In the first, each rank tells its transform, its options and the
 * lengths of its lists, and all check that they agree. In the second, the lists of bricks and
 * devices are joined. Lists of modes then take further rounds, in modes.c. */
#include "setup/gather.h"

#include "base/arithmetic.h"
#include "device/registry.h"
#include "problem/lists.h"
#include "setup/compare.h"
#include "setup/modes.h"
#include "setup/options.h"

#include <string.h>

/* A list of the bricks of all ranks must fit in one message. */
#define MAX_JOB_BRICKS (1 << 23)

/* What a rank tells of each of its places. */
typedef struct place_facts {
    bfft_place place;
    bfft_limits limits;
    bfft_fingerprint fingerprint;
} place_facts;

typedef struct gathering {
    bfft_plan *plan;
    const bfft_desc *desc;
    bfft_pool scratch;
    int rank, ranks;
    int entry_count;
    const bfft_device *entries;
    /* This rank's, which may stand for its lists of modes. */
    int brick_count[BFFT_SIDE_COUNT];
    bfft_brick *bricks[BFFT_SIDE_COUNT];
    place_facts *places;
    bfft_abilities *abilities;
    bfft_rank_facts *facts;
    int *counts[BFFT_LIST_COUNT], *firsts[BFFT_LIST_COUNT];
} gathering;

static bfft_status note_device(gathering *g, bfft_device **devices, int *count, bfft_device device)
{
    for (int i = 0; i < *count; i++)
        if (bfft_device_equal((*devices)[i], device))
            return BFFT_OK;
    if (*count == BFFT_MAX_DEVICES)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "a process can use at most %d devices",
                         BFFT_MAX_DEVICES);
    BFFT_POOL_APPEND(&g->scratch, *devices, *count, device);
    return BFFT_OK;
}

static int number_of(const bfft_plan *plan, bfft_device device)
{
    return bfft_job_find_device(
        &(bfft_job){.device_count = plan->device_count, .devices = plan->devices}, device);
}

static bfft_status find_own_bricks(gathering *g, bfft_side side)
{
    const bfft_desc *desc = g->desc;
    g->brick_count[side] = desc->brick_count[side];
    g->bricks[side] = desc->bricks[side];
    if (desc->list_count[side] == 0)
        return BFFT_OK;
    if (desc->brick_count[side])
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s has both bricks and lists; use one or the other",
                         bfft_side_name(side));
    g->brick_count[side] = desc->list_count[side];
    BFFT_POOL_NEW(&g->scratch, g->bricks[side], g->brick_count[side]);
    for (int i = 0; i < g->brick_count[side]; i++)
        BFFT_TRY(
            bfft_list_brick(&desc->transform, side, &desc->lists[side][i], &g->bricks[side][i]));
    return BFFT_OK;
}

static bfft_status open_devices(gathering *g)
{
    const bfft_desc *desc = g->desc;
    bfft_plan *plan = g->plan;
    bfft_device *devices = NULL;
    int count = 0;
    for (int i = 0; i < desc->device_count; i++)
        BFFT_TRY(note_device(g, &devices, &count, desc->devices[i]));
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < g->brick_count[side]; i++)
            BFFT_TRY(note_device(g, &devices, &count, g->bricks[side][i].device));
    if (count == 0)
        BFFT_TRY(note_device(g, &devices, &count, (bfft_device){BFFT_CPU, 0}));
    g->entries = desc->device_count ? desc->devices : devices;
    g->entry_count = desc->device_count ? desc->device_count : count;

    bfft_device_settings settings = {desc->transform.precision, plan->isa,
                                     plan->options.compile_for, plan->options.virtual_devices};
    BFFT_POOL_NEW(&plan->pool, plan->devices, count);
    while (plan->device_count < count) {
        int i = plan->device_count++;
        BFFT_TRY(bfft_device_open(&plan->devices[i], devices[i], &settings));
        for (int k = 0; k < desc->comm_count; k++)
            if (bfft_device_equal(desc->comms[k].device, devices[i]))
                plan->devices[i].users_comm = desc->comms[k].comm;
    }
    return BFFT_OK;
}

static bfft_status find_direct_peers(bfft_plan *plan)
{
    int count = plan->device_count;
    /* Peer access does not extend to memory from the pools that a user's work buffer may be in. */
    if (count == 1 || plan->options.peer != BFFT_PEER_AUTO ||
        (plan->problem.transform.flags & BFFT_USER_WORK))
        return BFFT_OK;
    bool *direct;
    BFFT_POOL_NEW(&plan->pool, direct, (int64_t)count * count);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++) {
            const bfft_open_device *from = &plan->devices[i], *to = &plan->devices[j];
            if (i != j && from->gpu.api && from->gpu.api == to->gpu.api)
                BFFT_GPU_TRY(from, enable_peer, &from->gpu, &to->gpu, &direct[i * count + j]);
        }
    }
    plan->request.direct = direct;
    return BFFT_OK;
}

static bfft_status choose_isa(bfft_plan *plan)
{
    bfft_isa best = bfft_cpu_best_isa();
    plan->isa = plan->options.isa == BFFT_OPTION_AUTO ? best : (bfft_isa)(plan->options.isa - 1);
    if (plan->isa > best)
        return BFFT_FAIL(BFFT_ERR_UNSUPPORTED,
                         "option isa is %s, but the widest that runs here is %s",
                         bfft_isa_name(plan->isa), bfft_isa_name(best));
    return BFFT_OK;
}

static void ask_mpi(bfft_rank_facts *mine, const bfft_plan *plan)
{
    mine->mpi_is_gpu_aware = mine->mpi_serves_its_gpus = true;
    for (int i = 0; i < plan->device_count && bfft_group_size(plan->group) > 1; i++) {
        const bfft_open_device *device = &plan->devices[i];
        if (bfft_device_is_gpu(device))
            mine->mpi_is_gpu_aware &= plan->group->api->is_gpu_aware(device->device.backend);
        if (device->gpu.api && mine->mpi_is_gpu_aware)
            mine->mpi_serves_its_gpus &= plan->group->api->serves_gpu(&device->gpu);
    }
}

static bfft_status prepare_locally(gathering *g)
{
    bfft_plan *plan = g->plan;
    plan->problem =
        (bfft_problem){.transform = g->desc->transform, .rank = g->rank, .rank_count = g->ranks};
    BFFT_TRY(bfft_options_copy(&plan->options, &g->desc->options));
    BFFT_TRY(bfft_options_read_environment(&plan->options));

    BFFT_TRY(bfft_transform_check(&plan->problem.transform));
    BFFT_TRY(find_own_bricks(g, BFFT_INPUT));
    BFFT_TRY(find_own_bricks(g, BFFT_OUTPUT));
    BFFT_TRY(choose_isa(plan));
    BFFT_TRY(open_devices(g));
    BFFT_TRY(find_direct_peers(plan));

    BFFT_POOL_NEW(&g->scratch, g->facts, g->ranks);
    bfft_rank_facts *mine = &g->facts[g->rank];
    mine->transform = plan->problem.transform;
    const bfft_options *options = &plan->options;
    mine->check = options->check;
    mine->exchange = options->exchange;
    mine->chunks = options->chunks;
    mine->memory = options->memory;
    mine->passes = options->passes;
    mine->share_ranks = options->share_ranks;
    mine->gpu_aware = options->gpu_aware;
    mine->effort = options->effort;
    mine->tuning_ms = options->tuning_ms;
    mine->tuning_file = options->tuning_file != NULL;
    ask_mpi(mine, plan);
    mine->compiles_only = plan->options.compile_for[0] != '\0';
    for (bfft_side side = 0; side < BFFT_SIDE_COUNT; side++) {
        mine->counts[side] = g->brick_count[side];
        mine->mode_lists[side] = g->desc->list_count[side];
    }
    mine->counts[BFFT_LIST_PLACES] = plan->device_count;
    mine->counts[BFFT_LIST_ENTRIES] = g->entry_count;
    if (g->ranks > 1)
        mine->cores = bfft_cores_of_process();
    return BFFT_OK;
}

static bfft_status allocate_lists(gathering *g)
{
    int totals[BFFT_LIST_COUNT] = {0};
    for (int list = 0; list < BFFT_LIST_COUNT; list++) {
        BFFT_POOL_NEW(&g->scratch, g->counts[list], g->ranks);
        BFFT_POOL_NEW(&g->scratch, g->firsts[list], g->ranks);
        for (int rank = 0; rank < g->ranks; rank++) {
            g->firsts[list][rank] = totals[list];
            g->counts[list][rank] = g->facts[rank].counts[list];
            if (g->counts[list][rank] > MAX_JOB_BRICKS - totals[list])
                return BFFT_FAIL(BFFT_ERR_UNSUPPORTED, "a job can have at most %d bricks a side",
                                 MAX_JOB_BRICKS);
            totals[list] += g->counts[list][rank];
        }
    }
    bfft_problem *problem = &g->plan->problem;
    for (int side = 0; side < 2; side++) {
        problem->operands[side].bricks.count = totals[side];
        BFFT_POOL_NEW(&g->plan->pool, problem->operands[side].bricks.items, totals[side]);
    }
    problem->place_count = totals[BFFT_LIST_PLACES];
    problem->entry_count = totals[BFFT_LIST_ENTRIES];
    BFFT_POOL_NEW(&g->scratch, g->places, problem->place_count);
    BFFT_POOL_NEW(&g->plan->pool, problem->places, problem->place_count);
    BFFT_POOL_NEW(&g->plan->pool, g->plan->fingerprints, problem->place_count);
    BFFT_POOL_NEW(&g->plan->pool, g->abilities, problem->place_count);
    BFFT_POOL_NEW(&g->plan->pool, problem->entry_places, problem->entry_count);
    return BFFT_OK;
}

static void fill_own_entries(const gathering *g)
{
    bfft_problem *problem = &g->plan->problem;
    const bfft_plan *plan = g->plan;
    int first_place = g->firsts[BFFT_LIST_PLACES][g->rank];
    for (int i = 0; i < plan->device_count; i++) {
        const bfft_open_device *device = &plan->devices[i];
        g->places[first_place + i] = (place_facts){
            {g->rank, device->device, device->name, 0}, device->limits, device->fingerprint};
    }
    for (int i = 0; i < g->entry_count; i++)
        problem->entry_places[g->firsts[BFFT_LIST_ENTRIES][g->rank] + i] =
            first_place + number_of(plan, g->entries[i]);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < g->brick_count[side]; i++) {
            const bfft_brick *brick = &g->bricks[side][i];
            problem->operands[side].bricks.items[g->firsts[side][g->rank] + i] =
                (bfft_placed_brick){*brick, first_place + number_of(plan, brick->device)};
        }
    }
}

static int default_threads(const gathering *g)
{
    const bfft_cores *mine = &g->facts[g->rank].cores;
    int on_host = 1, sharers = 1;
    for (int rank = 0; rank < g->ranks; rank++) {
        const bfft_cores *cores = &g->facts[rank].cores;
        on_host += rank != g->rank && cores->host == mine->host;
        sharers += rank != g->rank && bfft_cores_overlap(cores, mine);
    }
    return bfft_threads_default(on_host, sharers);
}

static void decide_on_staging(const gathering *g)
{
    bfft_plan *plan = g->plan;
    bool aware = true, serves = true;
    for (int rank = 0; rank < g->ranks; rank++) {
        aware &= g->facts[rank].mpi_is_gpu_aware;
        serves &= g->facts[rank].mpi_serves_its_gpus;
    }
    int asked = plan->options.gpu_aware;
    plan->gpu_aware = asked == BFFT_AWARE_AUTO ? aware : asked == BFFT_AWARE_ON;
    if (asked != BFFT_AWARE_AUTO)
        plan->why_staged = plan->gpu_aware ? NULL : "the option gpu_aware is off";
    else if (!aware)
        plan->why_staged = "it is not GPU-aware on every rank";
    else if (!serves)
        plan->why_staged = "it may serve only one GPU in a process; gpu_aware=on overrides that";
    /* Memory from a pool, or from a mapped range, cannot be shared in the way that MPI tries. */
    else if (plan->problem.transform.flags & BFFT_USER_WORK)
        plan->why_staged = "it may not take the user's work buffer; gpu_aware=on overrides that";
}

/* The plan outlives the description, and needs its lists again to measure or to be inverted. */
static bfft_status keep_mode_lists(const gathering *g, bfft_side side)
{
    int lister = -1, other = -1;
    for (int rank = g->ranks - 1; rank >= 0; rank--) {
        if (g->facts[rank].mode_lists[side])
            lister = rank;
        else if (g->facts[rank].counts[side])
            other = rank;
    }
    if (lister < 0)
        return BFFT_OK;
    if (other >= 0)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT,
                         "the %s has lists on rank %d and bricks on rank %d; use one or the other",
                         bfft_side_name(side), lister, other);
    bfft_operand *operand = &g->plan->problem.operands[side];
    BFFT_POOL_NEW(&g->plan->pool, operand->listing.lists, operand->bricks.count);
    for (int i = 0; i < g->brick_count[side]; i++) {
        bfft_list list = g->desc->lists[side][i];
        int64_t *indices;
        BFFT_POOL_NEW(&g->plan->pool, indices, list.count * list.width);
        if (list.count)
            memcpy(indices, list.indices, (size_t)(list.count * list.width) * sizeof *indices);
        list.indices = indices;
        operand->listing.lists[g->firsts[side][g->rank] + i] = list;
    }
    return BFFT_OK;
}

static bfft_status digest_facts(gathering *g)
{
    for (int rank = 1; rank < g->ranks; rank++)
        BFFT_TRY(bfft_setup_compare_facts(&g->facts[0], &g->facts[rank], rank));
    decide_on_staging(g);
    int threads = g->plan->options.threads;
    g->plan->threads = threads ? threads : default_threads(g);
    BFFT_TRY(allocate_lists(g));
    fill_own_entries(g);
    BFFT_TRY(keep_mode_lists(g, BFFT_INPUT));
    return keep_mode_lists(g, BFFT_OUTPUT);
}

static bfft_status gather(gathering *g)
{
    bfft_group *group = g->plan->group;
    bfft_problem *problem = &g->plan->problem;
    bfft_status status = prepare_locally(g);
    bfft_group_blame(group, status);
    BFFT_TRY(bfft_group_agree_with_own(group, status));
    BFFT_TRY(bfft_group_allgather(group, g->facts, sizeof *g->facts, NULL, NULL));
    BFFT_TRY(bfft_group_agree_with_own(group, digest_facts(g)));

    void *lists[] = {problem->operands[0].bricks.items, problem->operands[1].bricks.items,
                     g->places, problem->entry_places};
    const int item_bytes[] = {sizeof(bfft_placed_brick), sizeof(bfft_placed_brick),
                              sizeof(place_facts), sizeof(int)};
    for (int list = 0; list < BFFT_LIST_COUNT; list++)
        BFFT_TRY(bfft_group_allgather(group, lists[list], item_bytes[list], g->counts[list],
                                      g->firsts[list]));

    for (int i = 0; i < problem->place_count; i++) {
        const place_facts *facts = &g->places[i];
        problem->places[i] = facts->place;
        g->abilities[i] =
            (bfft_abilities){bfft_backend_find(facts->place.device.backend)->rules, facts->limits};
        g->plan->fingerprints[i] = facts->fingerprint;
    }
    g->plan->request.abilities = g->abilities;
    return bfft_setup_gather_modes(g->plan, &g->scratch);
}

bfft_status bfft_setup_gather(bfft_plan *plan, const bfft_desc *desc)
{
    gathering g = {.plan = plan,
                   .desc = desc,
                   .rank = bfft_group_rank(plan->group),
                   .ranks = bfft_group_size(plan->group)};
    bfft_status status = gather(&g);
    if (!plan->group || !plan->group->stranded)
        bfft_pool_free(&g.scratch);
    return status;
}
