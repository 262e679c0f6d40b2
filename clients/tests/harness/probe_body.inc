/* The body of a callback that checks its span and counts its visits, on the CPU and on GPUs.
 * It is given span, values, user, and the constants side and function_number. */
struct probe_data *probe = (struct probe_data *)user;
if (probe->function_number != function_number)
    probe->wrong_function = 1;
if (probe->buffer != span->buffer)
    probe->wrong_buffer = 1;
if (span->axis < 0 || span->axis >= probe->ndim || span->count < 1)
    probe->wrong_axis = 1;
for (int64_t i = 0; i < span->count; i++) {
    int64_t ordinal = 0;
    int64_t offset = 0;
    for (int axis = 0; axis < 8 && axis < probe->ndim; axis++) {
        const int64_t at = span->index[axis] + (axis == span->axis ? i : 0) - probe->lower[axis];
        if (at < 0 || at >= probe->extent[axis]) {
            probe->wrong_index = 1;
            return;
        }
        ordinal = ordinal * probe->extent[axis] + at;
        offset += at * probe->stride[axis];
    }
    if (offset != span->offset + i * span->stride)
        probe->wrong_offset = 1;
    probe->visits[ordinal]++;

    bfft_real *given = (bfft_real *)values + i * probe->reals;
    bfft_real *kept =
        probe->mirrored ? (bfft_real *)probe->buffer + (probe->last_offset - offset) * probe->reals
                        : (bfft_real *)probe->values + ordinal * probe->reals;
    for (int part = 0; part < 2 && part < probe->reals; part++) {
        if (side == 0)
            given[part] = kept[part];
        if (side == 1)
            kept[part] = given[part];
    }
    if (side == 2) {
        const int64_t kept_reals = probe->stored_reals ? probe->stored_reals : probe->reals;
        if (probe->stored_reals)
            kept = (bfft_real *)span->buffer + offset * kept_reals;
        const bfft_real times_re = kept[0], times_im = kept_reals == 2 ? kept[1] : 0;
        const int64_t step = span->count * probe->reals;
        /* Entries that the input lacks become copies of others, with the sign changed. Then each
         * entry gets a quarter of the next, from the last one down. */
        for (int64_t e = probe->entries_in; e < probe->entries; e++)
            for (int part = 0; part < 2 && part < probe->reals; part++) {
                if (given[e * step + part] != 0)
                    probe->wrong_padding = 1;
                given[e * step + part] = -given[(e - probe->entries_in) * step + part];
            }
        bfft_real re = 0, im = 0;
        for (int64_t e = probe->entries - 1; e >= 0; e--) {
            bfft_real *entry = given + e * step;
            const int is_dropped = e >= probe->entries_out ? 1 : 0;
            re = entry[0] + re / 4;
            im = probe->reals == 2 ? entry[1] + im / 4 : 0;
            entry[0] = is_dropped ? (bfft_real)probe->poison : re * times_re - im * times_im;
            if (probe->reals == 2)
                entry[1] = is_dropped ? (bfft_real)probe->poison : re * times_im + im * times_re;
        }
    }
    if (probe->narrow && side == 1)
        ((short *)probe->buffer)[offset] = (short)(offset & 32767);
    if (probe->narrow && ((short *)probe->buffer)[offset] != (offset & 32767))
        probe->wrong_tag = 1;
}
