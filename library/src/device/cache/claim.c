/* Lets the processes of a node compile each kernel once. One of them leaves a claim beside the
 * kernel's file, and the others wait for that to go. A claim is a symbolic link that holds its
 * owner's process number. It needs no lock service, which clusters' file systems often lack, and a
 * claim that is lost or ignored only costs a second compile. */
#include "base/arithmetic.h"
#include "base/clock.h"
#include "device/cache/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* An older claim is taken to be that of a process that is stopped, or whose number is in use again.
 */
#define PATIENCE_SECONDS 30
#define PAUSE_NANOSECONDS 5000000

/* Process numbers mean nothing on another node, so each node has its own claims. */
static bool name_claim(char path[PATH_MAX], const char *folder, const bfft_cache_key *key)
{
    struct utsname node;
    return *folder && uname(&node) == 0 &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".claim", folder,
                    bfft_hash(key->hash, node.nodename, strlen(node.nodename))) < PATH_MAX;
}

static bool is_live(const char *path)
{
    char owner[24] = "";
    struct stat facts;
    if (lstat(path, &facts) != 0 || readlink(path, owner, sizeof owner - 1) < 0)
        return false;
    long process = strtol(owner, NULL, 10);
    return process > 0 && process <= INT_MAX && (kill((pid_t)process, 0) == 0 || errno == EPERM) &&
           time(NULL) - facts.st_mtime < PATIENCE_SECONDS;
}

bool bfft_claim_take(const char *folder, const bfft_cache_key *key)
{
    char path[PATH_MAX], owner[24];
    if (!name_claim(path, folder, key))
        return true;
    snprintf(owner, sizeof owner, "%ld", (long)getpid());
    bfft_make_folders_to(path);
    for (int attempt = 0; attempt < 2 && symlink(owner, path) != 0 && errno == EEXIST; attempt++) {
        if (is_live(path))
            return false;
        unlink(path);
    }
    return true;
}

void bfft_claim_drop(const char *folder, const bfft_cache_key *key)
{
    char path[PATH_MAX];
    if (name_claim(path, folder, key))
        unlink(path);
}

/* The file system's clock may be ahead of this node's, so the wait has a limit of its own. */
void bfft_claim_await(const char *folder, const bfft_cache_key *key)
{
    char path[PATH_MAX];
    double end = bfft_clock_seconds() + PATIENCE_SECONDS;
    while (name_claim(path, folder, key) && is_live(path) && bfft_clock_seconds() < end)
        nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
}
