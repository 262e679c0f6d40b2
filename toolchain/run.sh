#!/usr/bin/env bash
# Installs what is missing, builds, and runs a verified transform on 2 ranks.
# Arguments go on to brickfft-bench. RANKS, BUILD_DIR and CMAKE_ARGS may be set.
set -euo pipefail
# shellcheck source=toolchain/common.sh
source "$(dirname "$0")/common.sh"
build=${BUILD_DIR:-$root/build}

# shellcheck disable=SC2119
install_build_packages
if ! is_configured "$build"; then
    configure "$build" -DBUILD_TESTING=OFF
else
    configure "$build" --log-level=WARNING
fi
say "Building in $build"
cmake --build "$build" --parallel "$(nproc)" --target brickfft-bench >&2

size=(128x128x128)
verify=(--verify)
previous=
for argument in "$@"; do
    case "$previous $argument" in
    "--batch "* | "--rounds "* | "--only "*) ;;
    *" --suite"* | *" "[0-9]*) size=() ;;
    *" --compile-for"*) verify=() ;;
    esac
    previous=$argument
done

# Open MPI otherwise refuses root, and more ranks than cores. Two ranks need no ssh.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
have ssh || export OMPI_MCA_plm_rsh_agent=false
launcher=$(cached "$build" MPIEXEC_EXECUTABLE)
command=("$launcher" -n "${RANKS:-2}" "$build/bin/brickfft-bench" "${size[@]}" "${verify[@]}" "$@")
say "${command[*]}"
exec "${command[@]}"
