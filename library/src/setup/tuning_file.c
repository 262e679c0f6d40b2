/* Reading and adding to a tuning file. People edit and join these, so the reader accepts any letter
 * case, line ends and order of fields, and names the line of what it cannot read. */
#include "setup/tuning_file.h"

#include "base/status.h"
#include "base/text.h"
#include "comm/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "brickfft-tuning"
/* Format 2 has the field passes. A file stays in format 1, which all releases read, until an entry
 * needs that. */
#define NEWEST_FORMAT 2
#define BLANKS " \t"
/* This ends a line that a crash left unfinished, so that readers go on skipping it. */
#define CUT_MARK " # cut short"

typedef enum field {
    PROBLEM,
    HARDWARE,
    LIBRARY,
    EXCHANGE,
    CHUNKS,
    MIDDLE,
    PASSES,
    FIELD_COUNT
} field;

static const char *const field_names[] = {"problem", "hardware", "library", "exchange",
                                          "chunks",  "middle",   "passes"};

typedef struct release {
    uint64_t numbers[3];
} release;

typedef struct reader {
    bfft_tuning_key key;
    int format; /* the newest that a header has named, or 0 */
    bool found;
    bfft_choices choices;
    release newest; /* that wrote the choices */
    bool is_cut;    /* its last line was not written to its end */
} reader;

static bfft_status fail_with_errno(const char *verb, const char *path)
{
    return BFFT_FAIL(BFFT_ERR_IO, "cannot %s the tuning file %s: %s", verb, path, strerror(errno));
}

static bool read_hash(const char *text, uint64_t *hash)
{
    *hash = strtoull(text, NULL, 16);
    return strlen(text) == 16 && strspn(text, "0123456789abcdef") == 16;
}

/* Any text is a release: the numbers that it starts with count, and those that it lacks are 0. */
static release read_release(const char *text)
{
    release parsed = {{0}};
    for (int i = 0; i < 3 && *text >= '0' && *text <= '9'; i++) {
        char *end;
        parsed.numbers[i] = strtoull(text, &end, 10);
        text = end + (*end == '.');
    }
    return parsed;
}

static bool is_older(release a, release b)
{
    for (int i = 0; i < 3; i++)
        if (a.numbers[i] != b.numbers[i])
            return a.numbers[i] < b.numbers[i];
    return false;
}

static bfft_status read_entry(reader *r, const char *const *values)
{
    bfft_tuning_key key;
    if (!read_hash(values[PROBLEM], &key.problem) || !read_hash(values[HARDWARE], &key.hardware))
        return BFFT_FAIL(BFFT_ERR_IO, "problem and hardware take 16 hexadecimal digits");
    bool pencils = strcmp(values[MIDDLE], "pencils") == 0;
    if (!pencils && strcmp(values[MIDDLE], "slabs") != 0)
        return BFFT_FAIL(BFFT_ERR_IO, "middle is \"%.40s\", not slabs or pencils", values[MIDDLE]);

    /* Another release may have choices that this one lacks, so in its entries they are no error. */
    bool is_ours = strcmp(values[LIBRARY], bfft_version()) == 0;
    int exchange = BFFT_PLAIN_TRANSPORT;
    while (exchange <= bfft_transport_count() &&
           strcmp(values[EXCHANGE], bfft_transport_name(exchange)) != 0)
        exchange++;
    if (exchange > bfft_transport_count())
        return is_ours ? BFFT_FAIL(BFFT_ERR_IO, "there is no transport \"%.40s\"", values[EXCHANGE])
                       : BFFT_OK;
    char *end;
    long chunks = strtol(values[CHUNKS], &end, 10);
    if (*end || chunks < 1 || chunks > BFFT_MAX_CHUNKS)
        return is_ours ? BFFT_FAIL(BFFT_ERR_IO, "chunks is \"%.40s\", not 1 to %d", values[CHUNKS],
                                   BFFT_MAX_CHUNKS)
                       : BFFT_OK;
    bfft_passes passes = BFFT_PASSES_LINES;
    while (values[PASSES] && passes < BFFT_PASSES_COUNT &&
           strcmp(values[PASSES], bfft_passes_name(passes)) != 0)
        passes++;
    if (passes == BFFT_PASSES_COUNT)
        return is_ours ? BFFT_FAIL(BFFT_ERR_IO, "passes is \"%.40s\", not lines, cached or fewest",
                                   values[PASSES])
                       : BFFT_OK;
    release writer = read_release(values[LIBRARY]);
    if (key.problem == r->key.problem && key.hardware == r->key.hardware &&
        !is_older(writer, r->newest)) {
        r->choices = (bfft_choices){exchange, (int)chunks, pencils, passes};
        r->newest = writer;
        r->found = true;
    }
    return BFFT_OK;
}

static bfft_status read_line(reader *r, char *line)
{
    char *rest;
    line[strcspn(line, "#")] = '\0';
    char *word = strtok_r(line, BLANKS "=", &rest);
    if (!word)
        return BFFT_OK;
    /* Two jobs that start a file at once, or files that were joined, repeat the first line. */
    if (strcmp(word, MAGIC) == 0) {
        const char *version = strtok_r(NULL, BLANKS, &rest);
        int format = version && strlen(version) == 1 ? *version - '0' : 0;
        if (format < 1 || format > NEWEST_FORMAT)
            return BFFT_FAIL(BFFT_ERR_IO, "its format is \"%.40s\", and this release reads 1 to %d",
                             version ? version : "", NEWEST_FORMAT);
        r->format = format > r->format ? format : r->format;
        return BFFT_OK;
    }
    if (!r->format)
        return BFFT_FAIL(BFFT_ERR_IO, "it is not a tuning file, which starts with \"" MAGIC "\"");

    const char *values[FIELD_COUNT] = {0};
    bool names_passes = false;
    for (; word; word = strtok_r(NULL, BLANKS "=", &rest)) {
        field f = PROBLEM;
        while (f < FIELD_COUNT && strcmp(word, field_names[f]) != 0)
            f++;
        if (f == FIELD_COUNT || values[f])
            return BFFT_FAIL(BFFT_ERR_IO, "\"%.40s\" is not a field, or comes twice", word);
        names_passes |= f == PASSES;
        values[f] = strtok_r(NULL, BLANKS "=", &rest);
    }
    for (field f = PROBLEM; f < FIELD_COUNT; f++)
        if (!values[f] && (f != PASSES || names_passes))
            return BFFT_FAIL(BFFT_ERR_IO, "the field %s is missing", field_names[f]);
    return read_entry(r, values);
}

static bool stops_within(const char *text, const char *word)
{
    return strlen(text) < strlen(word) && strncmp(text, word, strlen(text)) == 0;
}

/* Whether the line is only the beginning of one that the library writes. */
static bool is_unfinished(const char *line)
{
    if (strncmp(line, "problem=", strlen("problem=")) != 0 || strchr(line, '#'))
        return stops_within(line, "problem=") || stops_within(line, MAGIC " 1");
    const char *middle = strstr(line, "middle");
    return !middle || stops_within(middle, "middle=slabs") ||
           stops_within(middle, "middle=pencils");
}

static bfft_status read_text(reader *r, const char *path, char *text, size_t length)
{
    if (memchr(text, '\0', length))
        return BFFT_FAIL(BFFT_ERR_IO,
                         "the tuning file %s has zero bytes in it; it must be UTF-8 or ASCII text",
                         path);
    for (size_t i = 0; i < length; i++)
        if (text[i] >= 'A' && text[i] <= 'Z')
            text[i] = (char)(text[i] - 'A' + 'a');
    for (int number = 1; *text; number++) {
        if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
            text += 3;
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        bool is_last = *end == '\0';
        *end = '\0';
        char *mark = strstr(text, CUT_MARK);
        if (mark)
            *mark = '\0';
        bool is_cut = (is_last || mark) && is_unfinished(text);
        r->is_cut = is_cut && is_last;
        if (!is_cut && read_line(r, text) != BFFT_OK)
            return BFFT_FAIL(BFFT_ERR_IO, "tuning file %s, line %d: %s", path, number,
                             bfft_last_error());
        text = next;
    }
    return BFFT_OK;
}

static bfft_status read_file(reader *r, const char *path, int file)
{
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return fail_with_errno("read", path);
    if (!S_ISREG(facts.st_mode) || facts.st_size > BFFT_MAX_TUNING_FILE_BYTES)
        return BFFT_FAIL(BFFT_ERR_IO,
                         "the tuning file %s is not a plain file of at most %" PRId64 " bytes",
                         path, BFFT_MAX_TUNING_FILE_BYTES);
    size_t size = (size_t)facts.st_size, length = 0;
    char *text = calloc(size + 1, 1);
    if (!text)
        return BFFT_OUT_OF_MEMORY();
    ssize_t got = 0;
    while (length < size && (got = read(file, text + length, size - length)) > 0)
        length += (size_t)got;
    bfft_status status = got < 0 ? fail_with_errno("read", path) : read_text(r, path, text, length);
    free(text);
    return status;
}

bfft_status bfft_tuning_file_find(const char *path, bfft_tuning_key key, bfft_choices *choices,
                                  bool *found)
{
    reader r = {.key = key};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 && errno != ENOENT)
        return fail_with_errno("open", path);
    if (file >= 0) {
        bfft_status status = read_file(&r, path, file);
        close(file);
        BFFT_TRY(status);
    }
    *choices = r.choices;
    *found = r.found;
    return BFFT_OK;
}

/* One write, so that the entries of two jobs do not mix. A short one gives no reason, but the next
 * does. Release 0.1.0 refuses a file with half an entry, so that is taken back. */
static bfft_status write_whole(const char *path, int file, const bfft_text *text, off_t size)
{
    /* A write past the process's limit on files would end it, by SIGXFSZ. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size + text->length > limit.rlim_cur) {
        errno = EFBIG;
        return fail_with_errno("write", path);
    }
    for (size_t done = 0; done < text->length;) {
        ssize_t written = write(file, text->data + done, text->length - done);
        if (written < 0 && errno != EINTR) {
            bfft_status status = fail_with_errno("write", path);
            /* Another job may have added an entry in the meantime, and that must stay. */
            if (done > 0 && lseek(file, 0, SEEK_END) == size + (off_t)done &&
                ftruncate(file, size) != 0)
                return BFFT_FAIL(status, "%s; its last line is cut short", bfft_last_error());
            return status;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return BFFT_OK;
}

static bfft_status append(const char *path, int file, bfft_tuning_key key, bfft_choices choices,
                          const char *comment)
{
    reader r = {0};
    BFFT_TRY(read_file(&r, path, file));
    char last = '\n';
    off_t size = lseek(file, 0, SEEK_END);
    if (size > 0 && pread(file, &last, 1, size - 1) != 1)
        return fail_with_errno("read", path);
    bfft_text text = {0};
    int format = choices.passes == BFFT_PASSES_LINES ? 1 : 2;
    bfft_text_add(&text, "%s", r.is_cut ? CUT_MARK "\n" : last == '\n' ? "" : "\n");
    if (r.format < format)
        bfft_text_add(&text, MAGIC " %d\n", format);
    bfft_text_add(&text,
                  "problem=%016" PRIx64 " hardware=%016" PRIx64 " library=%s exchange=%s chunks=%d",
                  key.problem, key.hardware, bfft_version(), bfft_transport_name(choices.exchange),
                  choices.chunks);
    /* The field middle comes last, so that a line which has it is whole. */
    if (format > 1)
        bfft_text_add(&text, " passes=%s", bfft_passes_name(choices.passes));
    bfft_text_add(&text, " middle=%s # %s\n", choices.pencils ? "pencils" : "slabs", comment);
    bfft_status status = text.failed ? BFFT_OUT_OF_MEMORY() : write_whole(path, file, &text, size);
    bfft_text_free(&text);
    return status;
}

bfft_status bfft_tuning_file_add(const char *path, bfft_tuning_key key, bfft_choices choices,
                                 const char *comment)
{
    int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_with_errno("write", path);
    bfft_status status = append(path, file, key, choices, comment);
    if (close(file) != 0 && status == BFFT_OK)
        status = fail_with_errno("write", path);
    return status;
}
