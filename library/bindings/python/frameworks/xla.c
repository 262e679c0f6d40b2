/* The handlers of the two custom calls that brickfft.jax emits. The first operand of each is the
 * input, and the first result the output. */
#include "api/foreign.h"
#include "arrays.h"
#include "lent_plans.h"
#include "xla_abi.h"

#include <stdbool.h>
#include <string.h>

/* Attributes: kind, axes, halved_axis, scale and backend. */
BFFT_API bfft_xla_error *bfft_frameworks_xla_transform(const bfft_xla_call *call);
/* Attributes: plan and backend. The plan's multipliers follow the input. */
BFFT_API bfft_xla_error *bfft_frameworks_xla_execute(const bfft_xla_call *call);

/* Where XLA runs a call. */
typedef struct place {
    bfft_device device;
    void *stream;
} place;

static bfft_status refuse_call(void)
{
    return bfft_internal_fail(BFFT_ERR_ARGUMENT,
                              "the call was not made by this release of brickfft.jax, or was made "
                              "for a plan of another process");
}

static const void *find_attribute(const bfft_xla_call *call, const char *name, int form)
{
    const bfft_xla_attributes *all = &call->attributes;
    for (int64_t i = 0; i < all->count; i++)
        if (all->forms[i] == form && all->names[i]->length == strlen(name) &&
            memcmp(all->names[i]->start, name, all->names[i]->length) == 0)
            return all->items[i];
    return NULL;
}

/* Both types that are used have 8 bytes. */
static bool read_scalar(const bfft_xla_call *call, const char *name, int type, void *value)
{
    const bfft_xla_scalar *scalar = find_attribute(call, name, BFFT_XLA_SCALAR);
    if (!scalar || scalar->type != type)
        return false;
    memcpy(value, scalar->value, sizeof(int64_t));
    return true;
}

static int64_t element_bytes(const bfft_xla_buffer *buffer)
{
    switch (buffer->type) {
    case BFFT_XLA_F32:
        return 4;
    case BFFT_XLA_F64:
    case BFFT_XLA_C64:
        return 8;
    case BFFT_XLA_C128:
        return 16;
    default:
        return 0;
    }
}

static bfft_status transform(const bfft_xla_call *call, const place *where)
{
    const bfft_xla_buffer *in = call->operands.items[0], *out = call->results.items[0];
    const bfft_xla_array *axes = find_attribute(call, "axes", BFFT_XLA_ARRAY);
    bfft_array_transform wanted = {.device = where->device, .rank = in->rank};
    int64_t kind;
    if (!axes || axes->type != BFFT_XLA_S64 || (int64_t)axes->count != in->rank ||
        out->rank != in->rank || !element_bytes(in) ||
        !read_scalar(call, "kind", BFFT_XLA_S64, &kind) ||
        !read_scalar(call, "halved_axis", BFFT_XLA_S64, &wanted.halved_axis) ||
        !read_scalar(call, "scale", BFFT_XLA_F64, &wanted.scale))
        return refuse_call();
    wanted.kind = (bfft_kind)kind;
    wanted.precision = in->type == BFFT_XLA_F32 || in->type == BFFT_XLA_C64 ? BFFT_F32 : BFFT_F64;
    wanted.lengths = kind == BFFT_C2R ? out->shape : in->shape;
    wanted.axes = axes->values;
    return bfft_frameworks_transform(&wanted, in->data, out->data, where->stream);
}

/* The program's shapes were checked when it was traced. This guards against one that was stored,
 * and whose number now stands for another plan. */
static bfft_status check_buffer(const bfft_plan *plan, bfft_side side, int index,
                                const bfft_xla_buffer *buffer, bfft_device device)
{
    int64_t needed, bytes = element_bytes(buffer);
    bfft_brick brick;
    for (int64_t axis = 0; axis < buffer->rank; axis++)
        bytes *= buffer->shape[axis];
    if (bfft_plan_get_buffer_bytes(plan, side, index, &needed) != BFFT_OK || bytes != needed ||
        bfft_plan_get_brick(plan, side, index, &brick) != BFFT_OK)
        return refuse_call();
    if (brick.device.backend != device.backend || brick.device.index != device.index)
        return bfft_internal_fail(BFFT_ERR_ARGUMENT,
                                  "JAX runs the call on a device that is not the plan's; give the "
                                  "plan that one in devices=, or move the array");
    return BFFT_OK;
}

static bfft_status fill_exec(bfft_exec *exec, const bfft_plan *plan, const bfft_xla_call *call,
                             const place *where)
{
    const bfft_xla_buffer *const *operands = call->operands.items;
    int multiplier_count = bfft_plan_brick_count(plan, BFFT_MULTIPLIER);
    if (call->operands.count <= multiplier_count)
        return refuse_call();
    bfft_status status = check_buffer(plan, BFFT_INPUT, 0, operands[0], where->device);
    if (status == BFFT_OK)
        status = check_buffer(plan, BFFT_OUTPUT, 0, call->results.items[0], where->device);
    for (int i = 0; i < multiplier_count && status == BFFT_OK; i++) {
        status = check_buffer(plan, BFFT_MULTIPLIER, i, operands[1 + i], where->device);
        if (status == BFFT_OK)
            status = bfft_exec_set_multiplier(exec, i, operands[1 + i]->data);
    }
    if (status == BFFT_OK && where->device.backend != BFFT_CPU)
        status = bfft_exec_set_stream(exec, where->device, where->stream);
    return status;
}

static bfft_status execute(const bfft_xla_call *call, const place *where)
{
    int64_t number;
    if (!read_scalar(call, "plan", BFFT_XLA_S64, &number))
        return refuse_call();
    bfft_plan *plan = bfft_borrow_plan(number);
    if (!plan)
        return bfft_internal_fail(BFFT_ERR_ARGUMENT, "the plan is closed");
    bfft_exec *exec = NULL;
    bfft_status status = bfft_exec_create(&exec, plan);
    if (status == BFFT_OK)
        status = fill_exec(exec, plan, call, where);
    if (status == BFFT_OK)
        status =
            bfft_execute(plan, call->operands.items[0]->data, call->results.items[0]->data, exec);
    else
        status = bfft_internal_refuse_execution(plan, status);
    bfft_exec_destroy(exec);
    bfft_give_back_plan(number);
    return status;
}

static bfft_xla_error *report(const bfft_xla_call *call, bfft_status status)
{
    if (status == BFFT_OK)
        return NULL;
    bfft_xla_error_request request = {.head.bytes = BFFT_XLA_BYTES(bfft_xla_error_request, code),
                                      .message = bfft_last_error(),
                                      .code = BFFT_XLA_INTERNAL};
    if (status == BFFT_ERR_ARGUMENT || status == BFFT_ERR_LAYOUT)
        request.code = BFFT_XLA_INVALID_ARGUMENT;
    else if (status == BFFT_ERR_UNSUPPORTED)
        request.code = BFFT_XLA_UNIMPLEMENTED;
    else if (status == BFFT_ERR_MEMORY)
        request.code = BFFT_XLA_RESOURCE_EXHAUSTED;
    return call->services->create_error(&request);
}

/* XLA asks once, when the handler is registered. With no traits, it keeps the call out of the
 * graphs that it captures, which could not hold planning or MPI. */
static bool answer_about_metadata(const bfft_xla_call *call)
{
    bfft_xla_extension *extension = call->head.extension;
    if (!extension || extension->type != BFFT_XLA_ASKS_FOR_METADATA)
        return false;
    bfft_xla_metadata *metadata = ((bfft_xla_metadata_extension *)extension)->metadata;
    metadata->version = (bfft_xla_version){.head.bytes = BFFT_XLA_BYTES(bfft_xla_version, minor),
                                           .major = BFFT_XLA_MAJOR_VERSION,
                                           .minor = BFFT_XLA_MINOR_VERSION};
    metadata->traits = 0;
    return true;
}

static bfft_xla_error *ask_for_gpu(const bfft_xla_call *call, place *where)
{
    bfft_xla_stream_request stream = {.head.bytes = BFFT_XLA_BYTES(bfft_xla_stream_request, stream),
                                      .context = call->context};
    bfft_xla_device_request device = {.head.bytes = BFFT_XLA_BYTES(bfft_xla_device_request, index),
                                      .context = call->context};
    bfft_xla_error *error = call->services->get_stream(&stream);
    if (!error)
        error = call->services->get_device(&device);
    where->stream = stream.stream;
    where->device.index = device.index;
    return error;
}

static bfft_xla_error *handle(const bfft_xla_call *call,
                              bfft_status (*work)(const bfft_xla_call *, const place *))
{
    if (answer_about_metadata(call))
        return NULL;
    int64_t backend;
    if (call->operands.count < 1 || call->results.count < 1 ||
        !read_scalar(call, "backend", BFFT_XLA_S64, &backend))
        return report(call, refuse_call());
    place where = {.device.backend = (bfft_backend)backend};
    bfft_xla_error *error = backend == BFFT_CPU ? NULL : ask_for_gpu(call, &where);
    return error ? error : report(call, work(call, &where));
}

bfft_xla_error *bfft_frameworks_xla_transform(const bfft_xla_call *call)
{
    return handle(call, transform);
}

bfft_xla_error *bfft_frameworks_xla_execute(const bfft_xla_call *call)
{
    return handle(call, execute);
}
