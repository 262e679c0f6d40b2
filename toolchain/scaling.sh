#!/usr/bin/env bash
# Redraws docs/scaling.svg from the cost model, and prints its table. BUILD_DIR may be set.
set -euo pipefail
# shellcheck source=toolchain/common.sh
source "$(dirname "$0")/common.sh"
build=${BUILD_DIR:-$root/build}

# shellcheck disable=SC2119
install_build_packages
is_configured "$build" || configure "$build" -DBUILD_TESTING=OFF
cmake --build "$build" --parallel "$(nproc)" --target brickfft-scaling-model >&2
"$build/bin/brickfft-scaling-model" "$root/docs/scaling.svg"
