/* Stands in for both vendors' profilers, and prints each range: "nvtx 1 exchange" at depth 1. */
#include <stdio.h>

static int nvtx_depth, roctx_depth;

int roctxRangePushA(const char *name)
{
    fprintf(stderr, "roctx %d %s\n", roctx_depth, name);
    return roctx_depth++;
}

int roctxRangePop(void)
{
    return --roctx_depth;
}

__attribute__((destructor)) static void report_depth(void)
{
    fprintf(stderr, "ranges left open: %d\n", nvtx_depth + roctx_depth);
}

#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int nvtx_push(const char *name)
{
    fprintf(stderr, "nvtx %d %s\n", nvtx_depth, name);
    return nvtx_depth++;
}

static int nvtx_pop(void)
{
    return --nvtx_depth;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)nvtx_push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)nvtx_pop;
    return 1;
}
#endif
