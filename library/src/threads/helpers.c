/* Each helper has a mailbox, which is empty, or holds an offer, or says that the helper is taken. A
 * helper accepts an offer, and a caller withdraws one, by swapping it out, so exactly one of them
 * succeeds. No lock is held on the way, and a helper that the system has not run delays nobody. */
#include "threads/helpers.h"

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/options.h"
#include "threads/cores.h"
#include "threads/fork.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Waking a thread takes tens of microseconds, so one that waits stays awake at first. */
#define HELPER_AWAKE_SECONDS 500e-6
#define CALLER_AWAKE_SECONDS 50e-6
/* An idle helper ends after this long. Otherwise it would keep a process alive whose own threads
 * have all ended. */
#define RETIRE_SECONDS 2
/* After a thread has failed to start, no other is tried for this long. */
#define RETRY_SECONDS 1.0
/* With more threads than cores some must share one, so a helper moves at most this often. */
#define SETTLED_SECONDS 10e-3
#define CALLER_SLEEPS (1U << 31)

typedef struct offer {
    void (*function)(void *context, int number);
    void *context;
    int core;         /* the caller's */
    atomic_uint open; /* how many helpers have it, plus CALLER_SLEEPS */
} offer;

typedef struct helper {
    _Alignas(128) _Atomic(offer *) mailbox; /* away from the cache lines of other helpers */
    int number;                             /* that goes with the offer */
    atomic_bool sleeps;
    unsigned bit; /* by which the bell wakes it, with a few others */
    pthread_t thread;
    bfft_cores cores;
} helper;

/* What a mailbox holds in place of an offer. A retired thread has yet to be joined, and a vacant
 * helper has no thread. */
static offer taken, dismissed, retired, vacant;

/* Only the pages of those that start take memory. */
static helper helpers[BFFT_MAX_THREADS];
static atomic_int helper_count, running_count;
static atomic_uint bell;

/* A thread that finds this set goes on with the helpers that there are. It guards the rest. */
static atomic_bool is_starting;
static double next_try;
static bfft_fork_watch watch;

/* `until` is on the monotonic clock, or NULL. */
static void sleep_while(atomic_uint *word, unsigned value, unsigned bits,
                        const struct timespec *until)
{
    (void)syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, until, NULL, bits);
}

static void wake(atomic_uint *word, unsigned bits)
{
    (void)syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, bits);
}

static void ring_bell(unsigned bits)
{
    atomic_fetch_add(&bell, 1);
    wake(&bell, bits);
}

static void pause_briefly(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    /* On Arm's server cores, "yield" takes no time. */
    __asm__ volatile("isb");
#endif
}

static offer *read_mailbox(helper *self)
{
    offer *held = atomic_load(&self->mailbox);
    return held == &taken || held == &vacant ? NULL : held;
}

/* Returns whether the helper has slept for long enough to retire. */
static bool sleep_until_rung(helper *self)
{
    double end = bfft_clock_seconds() + RETIRE_SECONDS;
    unsigned rung = atomic_load(&bell);
    atomic_store(&self->sleeps, true);
    if (!read_mailbox(self))
        sleep_while(&bell, rung, self->bit, &(struct timespec){.tv_sec = (time_t)end + 1});
    atomic_store(&self->sleeps, false);
    return bfft_clock_seconds() >= end;
}

/* NULL if the helper is to end. */
static offer *await_offer(helper *self)
{
    offer *held;
    for (double start = bfft_clock_seconds(); !(held = read_mailbox(self));) {
        /* Any other thread that wants the core gets it, such as one of the program's OpenMP. */
        if (bfft_clock_seconds() - start < HELPER_AWAKE_SECONDS) {
            sched_yield();
            continue;
        }
        if (sleep_until_rung(self) &&
            atomic_compare_exchange_strong(&self->mailbox, &held, &retired))
            return NULL;
        /* A helper that woke too late for one offer is in time for the next. */
        start = bfft_clock_seconds();
    }
    return held == &dismissed ? NULL : held;
}

/* In a virtual machine, Linux tends to wake a thread on the waker's core even if others are idle,
 * and may leave it there for a large part of a second. */
static void step_aside(int callers_core, double *next_move)
{
    if (sched_getcpu() != callers_core || bfft_clock_seconds() < *next_move)
        return;
    bfft_cores_leave(callers_core);
    *next_move = bfft_clock_seconds() + SETTLED_SECONDS;
}

static void *serve(void *argument)
{
    helper *self = argument;
    bfft_cores_move_to(&self->cores);
    double next_move = 0;
    for (offer *held; (held = await_offer(self));) {
        if (!atomic_compare_exchange_strong(&self->mailbox, &held, &taken))
            continue;
        step_aside(held->core, &next_move);
        held->function(held->context, self->number);
        atomic_store(&self->mailbox, NULL);
        /* The offer may be gone after this. Waking its address then does no harm. */
        if (atomic_fetch_sub(&held->open, 1) == CALLER_SLEEPS + 1)
            wake(&held->open, FUTEX_BITSET_MATCH_ANY);
    }
    running_count--;
    return NULL;
}

/* The program's handlers are meant for its own threads. Only faults, and the ticks of a profiler,
 * belong to whichever thread runs. */
static bool start_thread(helper *h)
{
    static const int let_through[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked, earlier;
    sigfillset(&blocked);
    for (int i = 0; i < BFFT_COUNT_OF(let_through); i++)
        sigdelset(&blocked, let_through[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &earlier);
    bool started = pthread_create(&h->thread, NULL, serve, h) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return started;
}

static bool has_thread(const helper *h)
{
    const offer *held = atomic_load(&h->mailbox);
    return held != &retired && held != &vacant;
}

static bool give_thread(int index)
{
    helper *h = &helpers[index];
    if (index == helper_count) {
        *h = (helper){.mailbox = &vacant, .bit = 1U << index % 32};
        helper_count++;
    }
    if (has_thread(h))
        return true;
    if (atomic_exchange(&h->mailbox, &vacant) == &retired)
        pthread_join(h->thread, NULL);
    h->cores = bfft_cores_of_process();
    if (!start_thread(h))
        return false;
    running_count++;
    atomic_store(&h->mailbox, NULL);
    return true;
}

static void forget_helpers(void *unused)
{
    (void)unused;
    helper_count = running_count = 0;
    next_try = 0;
    is_starting = false;
}

void bfft_helpers_start(int count)
{
    int index = 0;
    while (index < count && index < helper_count && has_thread(&helpers[index]))
        index++;
    if (index >= count || atomic_exchange(&is_starting, true))
        return;
    if (!watch.in_child) {
        watch.in_child = forget_helpers;
        bfft_fork_watch_start(&watch);
    }
    for (; index < count && bfft_clock_seconds() >= next_try; index++)
        if (!give_thread(index))
            next_try = bfft_clock_seconds() + RETRY_SECONDS;
    is_starting = false;
}

int bfft_helpers_running(void)
{
    return running_count;
}

/* Returns how many helpers it looked at. */
static int make_offers(offer *o, int wanted, int *made)
{
    unsigned sleepers = 0;
    int index = 0;
    for (int count = helper_count; index < count && *made < wanted; index++) {
        helper *h = &helpers[index];
        offer *empty = NULL;
        if (!atomic_compare_exchange_strong(&h->mailbox, &empty, &taken))
            continue;
        h->number = ++*made;
        atomic_fetch_add(&o->open, 1);
        atomic_store(&h->mailbox, o);
        sleepers |= atomic_load(&h->sleeps) ? h->bit : 0;
    }
    if (sleepers)
        ring_bell(sleepers);
    return index;
}

static void end_offers(offer *o, int looked_at)
{
    for (int index = 0; index < looked_at; index++) {
        offer *held = o;
        if (atomic_load(&helpers[index].mailbox) == o &&
            atomic_compare_exchange_strong(&helpers[index].mailbox, &held, NULL))
            atomic_fetch_sub(&o->open, 1);
    }
    double until = bfft_clock_seconds() + CALLER_AWAKE_SECONDS;
    while (atomic_load(&o->open) && bfft_clock_seconds() < until)
        pause_briefly();
    for (unsigned open; (open = atomic_fetch_or(&o->open, CALLER_SLEEPS) & ~CALLER_SLEEPS);)
        sleep_while(&o->open, open | CALLER_SLEEPS, FUTEX_BITSET_MATCH_ANY, NULL);
}

/* Other callers have the helpers. More of them are of use only while there are cores left. */
static void start_more(int lacking)
{
    static atomic_int most_threads;
    if (!most_threads)
        most_threads = bfft_threads_that_fit();
    bfft_helpers_start((int)bfft_min(running_count + lacking, most_threads - 1));
}

void bfft_helpers_run(void (*function)(void *context, int number), void *context, int threads)
{
    bfft_helpers_start(threads - 1);
    offer o = {function, context, sched_getcpu(), 0};
    int made = 0, looked_at = make_offers(&o, threads - 1, &made);
    if (made < threads - 1)
        start_more(threads - 1 - made);
    function(context, 0);
    end_offers(&o, looked_at);
}

/* No helper may outlive the library's code. This also runs when the process exits, perhaps in the
 * middle of an execution, so it leaves busy helpers alone. */
__attribute__((destructor)) static void dismiss_helpers(void)
{
    is_starting = true;
    for (int index = 0; index < helper_count; index++) {
        offer *held = NULL;
        if (atomic_compare_exchange_strong(&helpers[index].mailbox, &held, &dismissed) ||
            held == &retired) {
            ring_bell(helpers[index].bit);
            pthread_join(helpers[index].thread, NULL);
        }
    }
}
