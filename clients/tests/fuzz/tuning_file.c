/* Any bytes as a tuning file. One that is accepted takes a new entry, and gives it back. */
#include "setup/tuning_file.h"
#include "comm/registry.h"
#include "fuzz.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[4200];
    snprintf(path, sizeof path, "%s/tuning", scratch_folder());
    write_file(path, data, size);
    bfft_tuning_key key = {1, 2};
    bfft_choices choices;
    bool found;
    const bfft_status status = bfft_tuning_file_find(path, key, &choices, &found);
    PROMISE(status == BFFT_OK || (status == BFFT_ERR_IO && strstr(bfft_last_error(), path)));
    if (status == BFFT_OK && found)
        PROMISE(choices.exchange > BFFT_OPTION_AUTO && choices.exchange <= bfft_transport_count() &&
                choices.chunks >= 1 && choices.chunks <= BFFT_MAX_CHUNKS);
    /* An entry of a newer release would win, so the new one gets a key that the file lacks. */
    while (status == BFFT_OK && found) {
        key.problem++;
        PROMISE(bfft_tuning_file_find(path, key, &choices, &found) == BFFT_OK);
    }
    PROMISE(bfft_tuning_file_add(
                path, key, (bfft_choices){BFFT_PLAIN_TRANSPORT + 1, 7, true, BFFT_PASSES_FEWEST},
                "new") == status);
    if (status == BFFT_OK)
        PROMISE(bfft_tuning_file_find(path, key, &choices, &found) == BFFT_OK && found &&
                choices.exchange == BFFT_PLAIN_TRANSPORT + 1 && choices.chunks == 7 &&
                choices.pencils);
    PROMISE(unlink(path) == 0);
    return 0;
}
