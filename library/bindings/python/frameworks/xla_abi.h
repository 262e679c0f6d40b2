/* What is used of XLA's foreign function interface. It is declared here so that a build needs no
 * JAX. A test compares every offset and number with jaxlib's header.
 *
 * XLA only ever adds members at the end of a structure, so those that it fills in are cut short
 * after the last that is read here. */
#ifndef BFFT_FRAMEWORKS_XLA_ABI_H
#define BFFT_FRAMEWORKS_XLA_ABI_H

#include <stddef.h>
#include <stdint.h>

#define BFFT_XLA_MAJOR_VERSION 0
#define BFFT_XLA_MINOR_VERSION 3

enum { BFFT_XLA_ASKS_FOR_METADATA = 1 };
enum { BFFT_XLA_S64 = 5, BFFT_XLA_F32 = 11, BFFT_XLA_F64, BFFT_XLA_C64 = 15, BFFT_XLA_C128 = 18 };
enum { BFFT_XLA_ARRAY = 1, BFFT_XLA_SCALAR = 3 };
enum {
    BFFT_XLA_INVALID_ARGUMENT = 3,
    BFFT_XLA_RESOURCE_EXHAUSTED = 8,
    BFFT_XLA_UNIMPLEMENTED = 12,
    BFFT_XLA_INTERNAL
};

/* These are XLA's own. A handler that succeeds returns no error. */
typedef struct bfft_xla_error bfft_xla_error;
typedef struct bfft_xla_context bfft_xla_context;

typedef struct bfft_xla_extension {
    size_t bytes;
    int type;
    struct bfft_xla_extension *next;
} bfft_xla_extension;

/* Most structures start with this. Their size ends at the last member, without padding. */
typedef struct bfft_xla_head {
    size_t bytes;
    bfft_xla_extension *extension;
} bfft_xla_head;

#define BFFT_XLA_BYTES(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))

typedef struct bfft_xla_version {
    bfft_xla_head head;
    int major, minor;
} bfft_xla_version;

typedef struct bfft_xla_metadata {
    size_t bytes;
    bfft_xla_version version;
    uint32_t traits;
} bfft_xla_metadata;

typedef struct bfft_xla_metadata_extension {
    bfft_xla_extension base;
    bfft_xla_metadata *metadata;
} bfft_xla_metadata_extension;

typedef struct bfft_xla_buffer {
    bfft_xla_head head;
    int type;
    void *data;
    int64_t rank;
    const int64_t *shape;
} bfft_xla_buffer;

typedef struct bfft_xla_buffers {
    bfft_xla_head head;
    int64_t count;
    const int *forms;
    const bfft_xla_buffer *const *items;
} bfft_xla_buffers;

typedef struct bfft_xla_text {
    const char *start;
    size_t length;
} bfft_xla_text;

typedef struct bfft_xla_scalar {
    int type;
    const void *value;
} bfft_xla_scalar;

typedef struct bfft_xla_array {
    int type;
    size_t count;
    const void *values;
} bfft_xla_array;

typedef struct bfft_xla_attributes {
    bfft_xla_head head;
    int64_t count;
    const int *forms;
    const bfft_xla_text *const *names;
    const void *const *items;
} bfft_xla_attributes;

typedef struct bfft_xla_error_request {
    bfft_xla_head head;
    const char *message;
    int code;
} bfft_xla_error_request;

typedef struct bfft_xla_stream_request {
    bfft_xla_head head;
    bfft_xla_context *context;
    void *stream;
} bfft_xla_stream_request;

typedef struct bfft_xla_device_request {
    bfft_xla_head head;
    bfft_xla_context *context;
    int32_t index;
} bfft_xla_device_request;

typedef struct bfft_xla_services {
    bfft_xla_head head;
    bfft_xla_version version;
    const void *internal;
    bfft_xla_error *(*create_error)(bfft_xla_error_request *request);
    void (*unused_before_stream[3])(void);
    bfft_xla_error *(*get_stream)(bfft_xla_stream_request *request);
    void (*unused_before_device[12])(void);
    bfft_xla_error *(*get_device)(bfft_xla_device_request *request);
} bfft_xla_services;

typedef struct bfft_xla_call {
    bfft_xla_head head;
    const bfft_xla_services *services;
    bfft_xla_context *context;
    int stage;
    bfft_xla_buffers operands, results;
    bfft_xla_attributes attributes;
} bfft_xla_call;

#endif
