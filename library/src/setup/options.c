/* Parsing options. Names and values may come in any letter case, with blanks around them, and with
 * a hyphen for an underscore. */
#include "setup/options.h"

#include "base/arithmetic.h"
#include "base/status.h"
#include "comm/registry.h"
#include "device/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char **environ; // NOLINT(readability-redundant-declaration): not every libc declares it

#define MAX_TIMEOUT_MS 1000000000

typedef struct option {
    const char *name;
    size_t offset;
    const char *words; /* the named values, with '|' between them */
    int most;          /* numbers from 1 to this are allowed too */
    size_t text_bytes; /* any other text is allowed too, and is stored */
} option;

#define OPTION(member, ...)                                                                        \
    {                                                                                              \
#member, offsetof(bfft_options, member), __VA_ARGS__                                       \
    }

static const option table[] = {
    OPTION(threads, "auto", BFFT_MAX_THREADS, 0),
    OPTION(isa, "auto|baseline|avx2|avx512", 0, 0),
    OPTION(check, "all|local", 0, 0),
    OPTION(exchange, bfft_transport_choices, 0, 0),
    OPTION(chunks, "auto", BFFT_MAX_CHUNKS, 0),
    OPTION(memory, "default|low", 0, 0),
    OPTION(share_ranks, "all", 1 << 20, 0),
    OPTION(gpu_aware, "auto|off|on", 0, 0),
    OPTION(effort, "estimate|measure", 0, 0),
    OPTION(tuning_ms, "auto", 86400000, 0),
    OPTION(timeout, "none", 0, 0),
    OPTION(tuning_file, "none", 0, BFFT_OPTION_PATH_BYTES),
    OPTION(log, "none|plan", 0, 0),
    OPTION(timing, "off|on|trace", 0, 0),
    OPTION(peer, "auto|copy|staged", 0, 0),
    OPTION(virtual_devices, "none", 1024, 0),
    OPTION(compile_for, "none", 0, sizeof((bfft_options){0}).compile_for),
    OPTION(cache_dir, "auto", 0, BFFT_OPTION_PATH_BYTES),
    OPTION(concurrent, "off|on", 0, 0),
    OPTION(passes, "auto|lines|cached|fewest", 0, 0),
};

typedef struct word {
    const char *text;
    size_t length;
} word;

static word trimmed(const char *text)
{
    static const char blanks[] = " \t\r\n";
    word w = {text + strspn(text, blanks), 0};
    for (w.length = strlen(w.text); w.length && strchr(blanks, w.text[w.length - 1]);)
        w.length--;
    return w;
}

/* Not tolower(), whose answer depends on the locale. */
static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '-' ? '_' : c;
}

static bool same_word(word a, word b)
{
    size_t i = 0;
    while (i < a.length && i < b.length && folded(a.text[i]) == folded(b.text[i]))
        i++;
    return i == a.length && i == b.length;
}

static int find_option(word name)
{
    for (int i = 0; i < BFFT_COUNT_OF(table); i++)
        if (same_word(name, trimmed(table[i].name)))
            return i;
    return -1;
}

static int find_value(const option *o, word value)
{
    const char *next = o->words;
    for (int position = 0; *next; position++) {
        word candidate = {next, strcspn(next, "|")};
        if (same_word(candidate, value))
            return position;
        next += candidate.length + (next[candidate.length] == '|');
    }
    int number = 0;
    for (size_t i = 0; i < value.length; i++) {
        if (value.text[i] < '0' || value.text[i] > '9' || number > o->most)
            return -1;
        number = 10 * number + value.text[i] - '0';
    }
    return number >= 1 && number <= o->most ? number : -1;
}

/* Entries are separated by commas or blanks. */
static int64_t find_list(const option *o, word value)
{
    const char *end = value.text + value.length, *separators = ", \t";
    int64_t list = 0;
    unsigned seen = 0, shift = 0;
    for (const char *next = value.text; next < end;) {
        word entry = {next, (size_t)bfft_min((int64_t)strcspn(next, separators), end - next)};
        int found = find_value(o, entry);
        if (found < 0)
            return -1;
        if (!(seen & (1U << found | 1U))) {
            list |= (int64_t)found << shift;
            shift += BFFT_LIST_BITS;
        }
        seen |= 1U << found;
        next += entry.length + strspn(next + entry.length, separators);
    }
    return !seen ? -1 : seen & 1U ? list : list | (int64_t)BFFT_LIST_END << shift;
}

/* Seconds, with up to three decimals after a point, as milliseconds. */
static int find_duration(const option *o, word value)
{
    if (find_value(o, value) == 0)
        return 0;
    if (value.length && folded(value.text[value.length - 1]) == 's')
        value.length--;
    int64_t milliseconds = 0, weight = 0;
    for (size_t i = 0; i < value.length && milliseconds <= MAX_TIMEOUT_MS; i++) {
        int digit = value.text[i] - '0';
        if (value.text[i] == '.' && weight == 0)
            weight = 1000;
        else if (digit < 0 || digit > 9 || weight == 1)
            return -1;
        else
            milliseconds = weight ? milliseconds + digit * (weight /= 10)
                                  : 10 * milliseconds + INT64_C(1000) * digit;
    }
    return milliseconds >= 1 && milliseconds <= MAX_TIMEOUT_MS ? (int)milliseconds : -1;
}

static bfft_status check_target(const char *architecture)
{
    bfft_gpu_target target;
    if (architecture[0] && bfft_gpu_target_find(&target, architecture) != BFFT_OK)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "option compile_for: %s", bfft_last_error());
    return BFFT_OK;
}

/* An empty text is stored as NULL. */
static bfft_status replace_path(char **path, const char *text)
{
    size_t bytes = text && text[0] ? strlen(text) + 1 : 0;
    char *copy = bytes ? malloc(bytes) : NULL;
    if (bytes && !copy)
        return BFFT_OUT_OF_MEMORY();
    free(*path);
    *path = copy ? memcpy(copy, text, bytes) : NULL;
    return BFFT_OK;
}

bfft_status bfft_options_copy(bfft_options *copy, const bfft_options *options)
{
    *copy = *options;
    copy->cache_dir = copy->tuning_file = NULL;
    BFFT_TRY(replace_path(&copy->cache_dir, options->cache_dir));
    return replace_path(&copy->tuning_file, options->tuning_file);
}

void bfft_options_free(bfft_options *options)
{
    free(options->cache_dir);
    free(options->tuning_file);
    options->cache_dir = options->tuning_file = NULL;
}

static bfft_status set_text(bfft_options *options, const option *o, word value)
{
    if (value.length == 0 || value.length >= o->text_bytes)
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "option %s takes 1 to %zu characters, not %zu", o->name,
                         o->text_bytes - 1, value.length);
    char text[BFFT_OPTION_PATH_BYTES] = "";
    memcpy(text, value.text, find_value(o, value) == 0 ? 0 : value.length);
    if (o->offset != offsetof(bfft_options, compile_for))
        return replace_path((char **)((char *)options + o->offset), text);
    BFFT_TRY(check_target(text));
    memcpy(options->compile_for, text, sizeof options->compile_for);
    return BFFT_OK;
}

static bfft_status set_value(bfft_options *options, const option *o, word value)
{
    if (o->text_bytes)
        return set_text(options, o, value);
    bool is_list = o->offset == offsetof(bfft_options, exchange);
    bool is_duration = o->offset == offsetof(bfft_options, timeout);
    int64_t found = is_list       ? find_list(o, value)
                    : is_duration ? find_duration(o, value)
                                  : find_value(o, value);
    if (found < 0) {
        char numbers[48] = "";
        if (o->most)
            snprintf(numbers, sizeof numbers, " or a number from 1 to %d", o->most);
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "option %s cannot be \"%.*s\"; it takes %s%s", o->name,
                         (int)bfft_min((int64_t)value.length, 80), value.text, o->words,
                         is_list       ? ", or a list of them"
                         : is_duration ? " or seconds, from 0.001 to 1000000"
                                       : numbers);
    }
    if (is_list)
        options->exchange = found;
    else
        memcpy((char *)options + o->offset, &(int){(int)found}, sizeof(int));
    return BFFT_OK;
}

bfft_status bfft_options_set(bfft_options *options, const char *name, const char *value)
{
    int index = find_option(trimmed(name));
    if (index < 0) {
        char names[256];
        size_t length = 0;
        for (int i = 0; i < BFFT_COUNT_OF(table); i++)
            length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                       table[i].name);
        return BFFT_FAIL(BFFT_ERR_ARGUMENT, "there is no option \"%.80s\"; the options are %s",
                         name, names);
    }
    BFFT_TRY(set_value(options, &table[index], trimmed(value)));
    options->given |= 1U << index;
    return BFFT_OK;
}

/* The option that an entry of the environment sets, unless a call has; or -1. */
static int option_of_variable(const bfft_options *options, const char *entry, word *value)
{
    const word prefix = {"BFFT_", 5};
    /* Every plan reads the whole environment, so other variables are dismissed quickly. */
    for (size_t i = 0; i < prefix.length; i++)
        if (folded(entry[i]) != folded(prefix.text[i]))
            return -1;
    size_t length = strcspn(entry, "=");
    if (length == prefix.length || !entry[length])
        return -1;
    int index = find_option((word){entry + prefix.length, length - prefix.length});
    *value = trimmed(entry + length + 1);
    return index < 0 || (options->given & (1U << index)) || value->length == 0 ? -1 : index;
}

bfft_status bfft_options_read_environment(bfft_options *options)
{
    for (char **entry = environ; entry && *entry; entry++) {
        word value;
        int index = option_of_variable(options, *entry, &value);
        bfft_status status = index >= 0 ? set_value(options, &table[index], value) : BFFT_OK;
        if (status != BFFT_OK)
            return BFFT_FAIL(status, "environment variable %.*s: %s", (int)strcspn(*entry, "="),
                             *entry, bfft_last_error());
    }
    return BFFT_OK;
}

bool bfft_options_are_in_environment(void)
{
    static const bfft_options none_given;
    word value;
    for (char **entry = environ; entry && *entry; entry++)
        if ((**entry == 'B' || **entry == 'b') &&
            option_of_variable(&none_given, *entry, &value) >= 0)
            return true;
    return false;
}

int bfft_options_timeout_ms(const bfft_options *options)
{
    for (char **entry = environ; entry && *entry; entry++) {
        word value;
        int index = option_of_variable(options, *entry, &value);
        if (index >= 0 && table[index].offset == offsetof(bfft_options, timeout))
            return (int)bfft_max(find_duration(&table[index], value), 0);
    }
    return options->timeout;
}
