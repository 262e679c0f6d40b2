/* Plays XLA's part in a call on a GPU, with the types of jaxlib's own header. Compiling it also
 * checks the library's declarations against those. */
#include "xla_abi.h"

#include <stdio.h>
#include <string.h>
#include <xla/ffi/api/c_api.h>

#define SAME_VALUE(ours, theirs)                                                                   \
    _Static_assert((int)BFFT_XLA_##ours == (int)XLA_FFI_##theirs, #ours)
#define SAME_PLACE(ours, member, theirs, their_member)                                             \
    _Static_assert(offsetof(bfft_xla_##ours, member) ==                                            \
                           offsetof(XLA_FFI_##theirs, their_member) &&                             \
                       BFFT_XLA_BYTES(bfft_xla_##ours, member) ==                                  \
                           XLA_FFI_STRUCT_SIZE(XLA_FFI_##theirs, their_member),                    \
                   #ours "." #member)

_Static_assert(BFFT_XLA_MINOR_VERSION <= XLA_FFI_API_MINOR, "this jaxlib is too old");
SAME_VALUE(MAJOR_VERSION, API_MAJOR);
SAME_VALUE(ASKS_FOR_METADATA, Extension_Metadata);
SAME_VALUE(S64, DataType_S64);
SAME_VALUE(F32, DataType_F32);
SAME_VALUE(F64, DataType_F64);
SAME_VALUE(C64, DataType_C64);
SAME_VALUE(C128, DataType_C128);
SAME_VALUE(ARRAY, AttrType_ARRAY);
SAME_VALUE(SCALAR, AttrType_SCALAR);
SAME_VALUE(INVALID_ARGUMENT, Error_Code_INVALID_ARGUMENT);
SAME_VALUE(RESOURCE_EXHAUSTED, Error_Code_RESOURCE_EXHAUSTED);
SAME_VALUE(UNIMPLEMENTED, Error_Code_UNIMPLEMENTED);
SAME_VALUE(INTERNAL, Error_Code_INTERNAL);
SAME_PLACE(version, head.bytes, Api_Version, struct_size);
SAME_PLACE(version, major, Api_Version, major_version);
SAME_PLACE(version, minor, Api_Version, minor_version);
SAME_PLACE(metadata, version, Metadata, api_version);
SAME_PLACE(metadata, traits, Metadata, traits);
SAME_PLACE(metadata_extension, base.type, Metadata_Extension, extension_base.type);
SAME_PLACE(metadata_extension, metadata, Metadata_Extension, metadata);
SAME_PLACE(buffer, type, Buffer, dtype);
SAME_PLACE(buffer, data, Buffer, data);
SAME_PLACE(buffer, rank, Buffer, rank);
SAME_PLACE(buffer, shape, Buffer, dims);
SAME_PLACE(text, start, ByteSpan, ptr);
SAME_PLACE(text, length, ByteSpan, len);
SAME_PLACE(scalar, type, Scalar, dtype);
SAME_PLACE(scalar, value, Scalar, value);
SAME_PLACE(array, type, Array, dtype);
SAME_PLACE(array, count, Array, size);
SAME_PLACE(array, values, Array, data);
SAME_PLACE(error_request, message, Error_Create_Args, message);
SAME_PLACE(error_request, code, Error_Create_Args, errc);
SAME_PLACE(stream_request, context, Stream_Get_Args, ctx);
SAME_PLACE(stream_request, stream, Stream_Get_Args, stream);
SAME_PLACE(device_request, context, DeviceOrdinal_Get_Args, ctx);
SAME_PLACE(device_request, index, DeviceOrdinal_Get_Args, device_ordinal);
SAME_PLACE(services, create_error, Api, XLA_FFI_Error_Create);
SAME_PLACE(services, get_stream, Api, XLA_FFI_Stream_Get);
SAME_PLACE(services, get_device, Api, XLA_FFI_DeviceOrdinal_Get);
SAME_PLACE(call, head.extension, CallFrame, extension_start);
SAME_PLACE(call, services, CallFrame, api);
SAME_PLACE(call, context, CallFrame, ctx);
SAME_PLACE(call, operands.count, CallFrame, args.size);
SAME_PLACE(call, operands.items, CallFrame, args.args);
SAME_PLACE(call, results.count, CallFrame, rets.size);
SAME_PLACE(call, results.items, CallFrame, rets.rets);
SAME_PLACE(call, attributes.count, CallFrame, attrs.size);
SAME_PLACE(call, attributes.forms, CallFrame, attrs.types);
SAME_PLACE(call, attributes.names, CallFrame, attrs.names);
SAME_PLACE(call, attributes.items, CallFrame, attrs.attrs);

#define MOST 8

typedef struct gpu {
    void *stream;
    int32_t index;
} gpu;

/* The call that is being put together. Its first buffer is the operand, and the second the result.
 */
static XLA_FFI_Buffer buffers[2];
static XLA_FFI_AttrType forms[MOST];
static XLA_FFI_ByteSpan names[MOST], *name_pointers[MOST];
static XLA_FFI_Scalar scalars[MOST];
static XLA_FFI_Array arrays[MOST];
static void *attributes[MOST];
static int buffer_count, attribute_count;

static XLA_FFI_Error *create_error(XLA_FFI_Error_Create_Args *request)
{
    static char text[512];
    snprintf(text, sizeof text, "%d: %s", (int)request->errc, request->message);
    return (XLA_FFI_Error *)text;
}

static XLA_FFI_Error *get_stream(XLA_FFI_Stream_Get_Args *request)
{
    request->stream = ((const gpu *)request->ctx)->stream;
    return NULL;
}

static XLA_FFI_Error *get_device(XLA_FFI_DeviceOrdinal_Get_Args *request)
{
    request->device_ordinal = ((const gpu *)request->ctx)->index;
    return NULL;
}

void add_buffer(void *data, int is_complex, int rank, int64_t *shape)
{
    buffers[buffer_count++] =
        (XLA_FFI_Buffer){.dtype = is_complex ? XLA_FFI_DataType_C128 : XLA_FFI_DataType_F64,
                         .data = data,
                         .rank = rank,
                         .dims = shape};
}

/* A count of 0 stands for a scalar. */
void add_attribute(const char *name, int is_real, int count, void *values)
{
    int i = attribute_count++;
    XLA_FFI_DataType type = is_real ? XLA_FFI_DataType_F64 : XLA_FFI_DataType_S64;
    names[i] = (XLA_FFI_ByteSpan){name, strlen(name)};
    name_pointers[i] = &names[i];
    scalars[i] = (XLA_FFI_Scalar){type, values};
    arrays[i] = (XLA_FFI_Array){type, (size_t)count, values};
    forms[i] = count ? XLA_FFI_AttrType_ARRAY : XLA_FFI_AttrType_SCALAR;
    attributes[i] = count ? (void *)&arrays[i] : (void *)&scalars[i];
}

/* The error's code and message, or NULL. */
const char *call(XLA_FFI_Handler *handler, void *stream, int index)
{
    const XLA_FFI_Api api = {.XLA_FFI_Error_Create = create_error,
                             .XLA_FFI_Stream_Get = get_stream,
                             .XLA_FFI_DeviceOrdinal_Get = get_device};
    XLA_FFI_CallFrame frame = {
        .api = &api,
        .ctx = (void *)&(gpu){stream, index},
        .stage = XLA_FFI_ExecutionStage_EXECUTE,
        .args = {.size = 1, .args = (void *[]){&buffers[0]}},
        .rets = {.size = 1, .rets = (void *[]){&buffers[1]}},
        .attrs = {
            .size = attribute_count, .types = forms, .names = name_pointers, .attrs = attributes}};
    buffer_count = attribute_count = 0;
    return (const char *)handler(&frame);
}
