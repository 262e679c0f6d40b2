#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[BFFT_MESSAGE_BYTES];

void bfft_internal_set_error(const char *format, ...)
{
    char message[BFFT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

const char *bfft_last_error(void)
{
    return last_error;
}

const char *bfft_status_name(bfft_status status)
{
    static const char *const names[] = {
        "BFFT_OK",         "BFFT_ERR_ARGUMENT", "BFFT_ERR_LAYOUT",  "BFFT_ERR_UNSUPPORTED",
        "BFFT_ERR_MEMORY", "BFFT_ERR_DEVICE",   "BFFT_ERR_COMPILE", "BFFT_ERR_COMM",
        "BFFT_ERR_IO"};
    return (unsigned)status <= BFFT_ERR_IO ? names[status] : "unknown status";
}

const char *bfft_version(void)
{
    return BFFT_VERSION;
}
