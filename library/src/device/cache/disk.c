/* The cache of compiled kernels on disk. Each kernel has one file, which holds a header, the key
 * and the image. A file appears by a rename and never changes, so any number of processes on any
 * number of nodes can share a folder with no locks. */
#include "base/arithmetic.h"
#include "device/cache/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT UINT64_C(0x314e524b54464642) /* "BFFTKRN1" */
#define IMAGE_BYTES_LIMIT ((uint64_t)256 << 20)

typedef struct file_header {
    uint64_t format;
    uint64_t key_bytes;
    uint64_t image_bytes;
    int64_t registers;
    int64_t spill_bytes;
    uint64_t checksum; /* of the key, the fields above and the image */
} file_header;

void bfft_disk_cache_folder(char *folder, size_t room, const char *chosen)
{
    const char *cache_home = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    int length = -1;
    if (chosen && *chosen)
        length = snprintf(folder, room, "%s", chosen);
    else if (cache_home && *cache_home == '/')
        length = snprintf(folder, room, "%s/brickfft", cache_home);
    else if (home && *home)
        length = snprintf(folder, room, "%s/.cache/brickfft", home);
    if (length < 0 || (size_t)length >= room)
        *folder = '\0';
}

static bool name_file(char path[PATH_MAX], const char *folder, const bfft_cache_key *key)
{
    return *folder &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".kernel", folder, key->hash) < PATH_MAX;
}

static uint64_t checksum(const file_header *header, const bfft_cache_key *key, const void *image)
{
    unsigned char fields[offsetof(file_header, checksum)];
    memcpy(fields, header, sizeof fields);
    uint64_t hash = bfft_hash(key->hash, fields, sizeof fields);
    return bfft_hash(hash, image, header->image_bytes);
}

static bool read_all(int file, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t count = read(file, (char *)data + done, bytes - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool write_all(int file, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t count = write(file, (const char *)data + done, bytes - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool read_header(int file, const bfft_cache_key *key, file_header *header)
{
    struct stat facts;
    return fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) &&
           read_all(file, header, sizeof *header) && header->format == FORMAT &&
           header->key_bytes == key->bytes.size && header->image_bytes <= IMAGE_BYTES_LIMIT &&
           (uint64_t)facts.st_size == sizeof *header + header->key_bytes + header->image_bytes;
}

static bool read_file(int file, const bfft_cache_key *key, bfft_binary *binary)
{
    file_header header;
    if (!read_header(file, key, &header))
        return false;
    /* It holds the key first, and then the image. */
    char *buffer = malloc(header.key_bytes + header.image_bytes);
    if (!buffer || !read_all(file, buffer, header.key_bytes) ||
        memcmp(buffer, key->bytes.data, header.key_bytes) != 0 ||
        !read_all(file, buffer, header.image_bytes) ||
        checksum(&header, key, buffer) != header.checksum) {
        free(buffer);
        return false;
    }
    *binary = (bfft_binary){{buffer, header.image_bytes}, header.registers, header.spill_bytes};
    return true;
}

bool bfft_disk_cache_read(const char *folder, const bfft_cache_key *key, bfft_binary *binary)
{
    char path[PATH_MAX];
    int file = name_file(path, folder, key) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return false;
    bool found = read_file(file, key, binary);
    close(file);
    return found;
}

void bfft_make_folders_to(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Process numbers repeat from node to node, so the name is random. */
static int create_draft(char draft[PATH_MAX], const char *path)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    uint64_t nonce = (uint64_t)getpid();
    if (getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0)
        nonce = nonce << 40 ^ (uintptr_t)draft;
    if (snprintf(draft, PATH_MAX, "%s.%016" PRIx64, path, nonce) >= PATH_MAX)
        return -1;
    int file = open(draft, flags, 0666);
    if (file >= 0 || errno != ENOENT)
        return file;
    bfft_make_folders_to(draft);
    return open(draft, flags, 0666);
}

void bfft_disk_cache_write(const char *folder, const bfft_cache_key *key, const bfft_binary *binary)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    int file = name_file(path, folder, key) ? create_draft(draft, path) : -1;
    if (file < 0)
        return;
    file_header header = {.format = FORMAT,
                          .key_bytes = key->bytes.size,
                          .image_bytes = binary->image.size,
                          .registers = binary->registers,
                          .spill_bytes = binary->spill_bytes};
    header.checksum = checksum(&header, key, binary->image.data);
    bool written = write_all(file, &header, sizeof header) &&
                   write_all(file, key->bytes.data, key->bytes.size) &&
                   write_all(file, binary->image.data, binary->image.size);
    if (close(file) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
}
