# shellcheck shell=bash
# What the scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "$(basename "$0")" "$*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        die "this needs root, and there is no sudo: $*"
    fi
}

# Each argument is a Debian package, or COMMAND:PACKAGE if any COMMAND on the PATH will do.
install_packages() {
    local wanted missing=()
    for wanted in "$@"; do
        if [[ $wanted == *:* ]]; then
            have "${wanted%:*}" || missing+=("${wanted#*:}")
        elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$wanted" 2>/dev/null) != installed* ]]; then
            missing+=("$wanted")
        fi
    done
    ((${#missing[@]})) || return 0
    if ! have apt-get; then
        say "There is no apt-get. If the build fails, install the like of: ${missing[*]}"
        return 0
    fi
    say "Installing ${missing[*]}"
    # One stale repository should not stop packages that come from the others.
    as_root apt-get update -qq >&2 || say "apt-get update failed; trying with the lists at hand"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# What the library, the bench and --compare fftw need, and any further packages.
install_build_packages() {
    local mpi=()
    # Debian's FFTW-MPI brings Open MPI, which must not displace an MPI that is there.
    if ! have mpicc || [[ $(command -v mpicc) -ef /usr/bin/mpicc.openmpi ]]; then
        mpi=(libopenmpi-dev openmpi-bin libfftw3-mpi-dev)
    fi
    install_packages cc:gcc libc6-dev cmake:cmake ninja:ninja-build libfftw3-dev "${mpi[@]}" "$@"
}

# configure BUILD_DIR [cmake arguments]. Those in the variable CMAKE_ARGS are added.
configure() {
    local build=$1 more
    shift
    read -ra more <<<"${CMAKE_ARGS:-}"
    if [[ ! -f $build/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && have ninja; then
        more+=(-G Ninja)
    fi
    cmake -S "$root" -B "$build" "$@" "${more[@]}" >&2
}

is_configured() {
    [[ -f $1/build.ninja || -f $1/Makefile ]]
}

# cached BUILD_DIR NAME prints a CMake cache variable.
cached() {
    sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}

# For a step that cannot run here.
skip() {
    echo "skipped: $*"
    verdict=skipped
}

# run_steps PREFIX NAME... calls each function PREFIX+NAME, and lists times and verdicts.
# It goes on after a failure, except that of a step named "build".
run_steps() {
    local prefix=$1 step start verdict verdicts=() failed=0
    shift
    for step in "$@"; do
        say "$step"
        start=$SECONDS
        verdict=ok
        "$prefix$step" || verdict=FAILED failed=1
        verdicts+=("$(printf '%-10s %4d s  %s' "$step" $((SECONDS - start)) $verdict)")
        [[ "$step $verdict" != "build FAILED" ]] || break
    done
    printf '%s\n' "" "${verdicts[@]}"
    return $failed
}
