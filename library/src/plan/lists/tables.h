/* The tables through which passes find listed modes, and the lines that hold any. */
#ifndef BFFT_PLAN_LISTS_TABLES_H
#define BFFT_PLAN_LISTS_TABLES_H

#include "plan/lists/sticks.h"
#include "plan/step.h"

/* Makes the table for the sticks of a cell. */
bfft_status bfft_stick_table_make(bfft_builder *b, const bfft_sticks *sticks, const bfft_cell *cell,
                                  bfft_table **table);
/* The entry that finds a list's mode, which has that key. */
int32_t bfft_mode_entry(const bfft_builder *b, const bfft_sticks *sticks, int64_t key,
                        int64_t index);
/* The memory of a list, as a piece that has `box` and finds its modes through the table. That is
 * NULL if the list is on another rank. */
bfft_piece bfft_list_piece(const bfft_builder *b, const bfft_sticks *sticks, int list,
                           const bfft_box *box, const bfft_table *table);
/* The side as whole sticks, which must each be in one list. */
bfft_status bfft_field_of_sticks(bfft_builder *b, const bfft_sticks *sticks, bfft_field *field);
/* How step `k`, which is not the first, finds its inputs. */
bfft_status bfft_packing_make(bfft_builder *b, const bfft_sticks *sticks, int k,
                              const bfft_packing **made);

#endif
