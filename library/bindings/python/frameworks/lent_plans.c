#include "lent_plans.h"

#include "api/foreign.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct loan {
    int64_t number;
    bfft_plan *plan; /* NULL while it is being recalled */
    int borrowers;
    struct loan *next;
} loan;

static loan *loans;
static int64_t last_number;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given_back = PTHREAD_COND_INITIALIZER;

/* The link that points at the loan, or the NULL that ends the list. The caller holds the lock. */
static loan **find(int64_t number)
{
    loan **link = &loans;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

bfft_status bfft_frameworks_lend(bfft_plan *plan, int64_t *number)
{
    loan *added = malloc(sizeof *added);
    if (!added)
        return bfft_internal_fail(BFFT_ERR_MEMORY, "out of memory");
    pthread_mutex_lock(&lock);
    *number = ++last_number;
    *added = (loan){.number = *number, .plan = plan, .next = loans};
    loans = added;
    pthread_mutex_unlock(&lock);
    return BFFT_OK;
}

void bfft_frameworks_recall(int64_t number)
{
    pthread_mutex_lock(&lock);
    loan *found = *find(number);
    if (found && found->plan) {
        found->plan = NULL;
        while (found->borrowers > 0)
            pthread_cond_wait(&given_back, &lock);
        *find(number) = found->next;
        free(found);
    }
    pthread_mutex_unlock(&lock);
}

bfft_plan *bfft_borrow_plan(int64_t number)
{
    pthread_mutex_lock(&lock);
    loan *found = *find(number);
    bfft_plan *plan = found ? found->plan : NULL;
    if (plan)
        found->borrowers++;
    pthread_mutex_unlock(&lock);
    return plan;
}

void bfft_give_back_plan(int64_t number)
{
    pthread_mutex_lock(&lock);
    loan *found = *find(number);
    if (found && --found->borrowers == 0)
        pthread_cond_broadcast(&given_back);
    pthread_mutex_unlock(&lock);
}
