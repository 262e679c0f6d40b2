/* A bfft_exec binds callbacks, further buffers and streams to a program. All the work, such as
 * compiling a callback into its kernels, is done when they are set, so that an execution only reads
 * them. */
#ifndef BFFT_EXEC_BINDINGS_H
#define BFFT_EXEC_BINDINGS_H

#include "exec/program.h"
#include "threads/fork.h"

/* What a plan shares with its bfft_exec objects, which may outlive it. */
typedef struct bfft_anchor {
    atomic_int references;
    const bfft_program *program; /* NULL once the plan is gone */
    bfft_lock lock;              /* for `codes`, and for the variants of the GPU passes */
    bfft_code *codes;
} bfft_anchor;

/* A callback is either a function for the CPU, or code for a GPU. Both use `host.user`. */
typedef struct bfft_callback {
    bfft_cpu_callback host;
    const bfft_code *code;
} bfft_callback;

typedef struct bfft_device_setting {
    void *stream;
    bool has_stream;
    void *work;
    int64_t work_bytes;
} bfft_device_setting;

struct bfft_exec {
    bfft_anchor *anchor;
    bfft_pool pool;
    /* These two go by the numbers of the user's buffers. Those of the input and the output are
     * arguments of the execution, so their entries of `buffers` are unused. */
    bfft_callback *callbacks;
    void **buffers;
    bfft_device_setting *settings; /* by device */
    const bfft_variant **variants; /* by node; NULL for a kernel without callbacks */
    bfft_lock *work_lock;          /* concurrent executions that share its work buffer take turns */
    bool is_trial;                 /* only its time matters, so a meeting needs no callback */
};

bfft_status bfft_anchor_create(bfft_anchor **anchor, const bfft_program *program);
/* The plan gives up its share. */
void bfft_anchor_detach(bfft_anchor *anchor);

bfft_status bfft_bindings_create(bfft_exec **exec, bfft_anchor *anchor);
void bfft_bindings_destroy(bfft_exec *exec);
/* `code` is a GPU callback, as LTO-IR or text. For any other, its data is NULL. */
bfft_status bfft_bindings_set_callback(bfft_exec *exec, bfft_side operand, int brick,
                                       bfft_cpu_callback host, bfft_bytes code, bool ltoir);

static inline bool bfft_callback_is_set(const bfft_callback *callback)
{
    return callback->host.fill || callback->host.take || callback->code;
}

/* The callback that a node runs for one operand. It has none unless it uses a brick of that
 * operand. */
static inline bfft_callback bfft_callback_of(const bfft_callback *callbacks,
                                             const bfft_graph *graph, const bfft_tree_node *node,
                                             bfft_side operand)
{
    const bfft_brick_use *use = &node->uses[operand];
    return use->present ? callbacks[bfft_graph_brick_buffer(graph, operand, use->brick)]
                        : (bfft_callback){0};
}

#endif
