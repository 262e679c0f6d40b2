/* The user data of one brick's callback. C++ includes this, and GPU callbacks embed its text. */
struct probe_data {
    int64_t lower[8], extent[8], stride[8];
    int64_t ndim;
    int64_t last_offset; /* the lowest offset plus the highest */
    int64_t reals;       /* in an element */
    int64_t function_number;
    int64_t mirrored, narrow;
    int64_t stored_reals; /* in an element of the stored multiplier, if that is to be read */
    int64_t entries, entries_in, entries_out; /* of the coupled axis; all 1 without one */
    double poison;                            /* a NaN */
    void *buffer;
    void *values; /* dense; unused if mirrored */
    int *visits;  /* dense */
    /* Each is set if the callback met that fault. */
    int64_t wrong_function, wrong_buffer, wrong_axis, wrong_index, wrong_offset, wrong_tag;
    int64_t wrong_padding;
};
