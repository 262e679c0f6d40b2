/* The devices: CUDA's have the limits of an H100, and HIP's those of an MI250X. */
#include "core/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int references[SIM_DEVICES];
static bool peer_enabled[SIM_DEVICES][SIM_DEVICES];

int sim_device_count(void)
{
    return sim_setting.device_count;
}

sim_result sim_bus_id(int device, char *text, int room)
{
    const char *own = getenv("BFFT_SIM_OWN_GPUS");
    snprintf(text, (size_t)room, "%04x:%02x:00.0", own && *own == '1' ? (unsigned)getpid() : 0U,
             (unsigned)device);
    return SIM_OK;
}

int sim_warp_width(int device)
{
    return device < SIM_FIRST_HIP ? 32 : 64;
}

int sim_shared_limit(int device)
{
    return (device < SIM_FIRST_HIP ? 227 : 64) * 1024;
}

bool sim_can_access_peer(int device, int peer)
{
    return device != peer && device / sim_setting.peer_group == peer / sim_setting.peer_group;
}

sim_result sim_enable_peer(int device, int peer)
{
    if (!sim_can_access_peer(device, peer))
        return sim_refuse(SIM_NO_PEER_ACCESS, "device %d cannot reach device %d",
                          device % SIM_VENDOR_DEVICES, peer % SIM_VENDOR_DEVICES);
    if (peer_enabled[device][peer])
        return SIM_PEER_ENABLED;
    peer_enabled[device][peer] = true;
    return SIM_OK;
}

bool sim_peer_is_enabled(int device, int peer)
{
    return peer_enabled[device][peer];
}

sim_result sim_context_retain(int device)
{
    references[device]++;
    sim_total.live_objects++;
    return SIM_OK;
}

sim_result sim_context_release(int device)
{
    if (references[device] == 0)
        sim_fault("the context of device %d is not retained", device);
    sim_total.live_objects--;
    if (--references[device] > 0)
        return SIM_OK;
    sim_check_no_objects(device, "when its context was destroyed");
    for (int peer = 0; peer < SIM_DEVICES; peer++)
        peer_enabled[device][peer] = peer_enabled[peer][device] = false;
    return SIM_OK;
}

bool sim_context_is_retained(int device)
{
    return references[device] > 0;
}
