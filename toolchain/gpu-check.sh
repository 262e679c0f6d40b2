#!/usr/bin/env bash
# Checks and times BrickFFT on a GPU. Needs the GPU's toolkit, CMake and a C compiler, and no
# network, MPI, FFTW or GoogleTest. Under a launcher it checks the whole job, which needs MPI.
set -uo pipefail
# shellcheck source=toolchain/common.sh
source "$(dirname "$0")/common.sh"

usage() {
    cat <<'END'
Usage: toolchain/gpu-check.sh [options] [STEP...] [-- arguments]
       mpirun -np N toolchain/gpu-check.sh [options] [-- arguments]      (or srun, ...)
On several ranks, in a Slurm allocation of several nodes, or with --launcher, the default step is:
  cluster    builds with MPI, tries every transport, peer path and feature, and writes a report
Otherwise it is all of these, the most telling first; a failure in any but the first does not stop
the rest:
  build         the library and the programs
  check         seeded random problems against the CPU back end
  solvers       cosine and sine axes, convolutions, padding and formats, timed and verified
  candidates    each value of the option passes, timed and verified, and the winners
  bench         the suites gpu and gpu-long, beside cuFFT and a device copy
  convolutions  the suite gpu-convolutions, beside cuFFT's three steps
  callbacks     the suite gpu-callbacks, beside cuFFT plus a separate kernel
  verify        the results of those suites, at their full size
  samples       the vendor's sample program, if its compiler is there
Options:
  --backend cuda|hip   default: cuda; for cluster also cpu, and by default all that are found
  --build-dir DIR      default: build-gpu-check, or for cluster build-cluster-check
  --launcher TEXT      for cluster: start the ranks with this command, such as 'srun -n 8'
  --report FILE        for cluster; default: brickfft-report.txt
  --quick              few and small problems
  --simulator          --quick on the GPU simulator, which is built with the tests
With one step named, the arguments after -- go on to its program, such as: check -- --seed 7
END
}

# Sets `rank` and `ranks`, which is 0 if the launcher does not say. clients/bench/cluster/slot.c
# reads the same variables.
find_rank() {
    local pair rank_name size_name in_step=
    # The shell of salloc is a step too, with a number of ten digits.
    [[ ! ${SLURM_STEP_ID:-} =~ ^[0-9]{1,9}$ ]] || in_step=SLURM_PROCID:SLURM_STEP_NUM_TASKS
    launched=false rank=0 ranks=1
    for pair in OMPI_COMM_WORLD_RANK:OMPI_COMM_WORLD_SIZE MV2_COMM_WORLD_RANK:MV2_COMM_WORLD_SIZE \
        {PMI_RANK,PALS_RANKID,ALPS_APP_PE}:PMI_SIZE $in_step PMIX_RANK:PMI_SIZE; do
        rank_name=${pair%:*} size_name=${pair#*:}
        if [[ -n ${!rank_name:-} ]]; then
            launched=true rank=${!rank_name} ranks=${!size_name:-0}
            return
        fi
    done
}

backend=
build=
launcher=
report=
quick=false
simulator=false
steps=()
while (($#)); do
    case $1 in
    --backend) backend=${2:?needs a value} && shift ;;
    --build-dir) build=$(realpath -m "${2:?needs a value}") && shift ;;
    --launcher) launcher=${2:?needs a value} && shift ;;
    --report) report=${2:?needs a value} && shift ;;
    --quick) quick=true ;;
    --simulator) quick=true simulator=true ;;
    build | check | solvers | candidates | bench | convolutions | callbacks | verify | samples | cluster)
        steps+=("$1")
        ;;
    -h | --help) usage && exit 0 ;;
    --) shift && break ;;
    *) usage >&2 && die "unknown argument '$1'" ;;
    esac
    shift
done
extra=("$@")
find_rank
if ((${#steps[@]} == 0)); then
    if [[ $launcher$report || $ranks != 1 ]] || { ! $launched && ((${SLURM_JOB_NUM_NODES:-1} > 1)); }; then
        steps=(cluster)
    fi
fi
if [[ ${steps[*]} == cluster ]]; then
    [[ $backend =~ ^(|cpu|cuda|hip)$ ]] || die "--backend must be cpu, cuda or hip"
    build=${build:-$root/build-cluster-check}
else
    [[ ${steps[*]} != *cluster* ]] || die "the step cluster runs alone, and builds what it needs"
    [[ -z $launcher$report ]] || die "--launcher and --report belong to the step cluster"
    backend=${backend:-cuda} build=${build:-$root/build-gpu-check}
    [[ $backend == cuda || $backend == hip ]] || die "--backend must be cuda or hip"
fi
((${#extra[@]} == 0 || ${#steps[@]} == 1)) || die "arguments after -- need exactly one step"
((${#steps[@]})) ||
    steps=(build check solvers candidates bench convolutions callbacks verify samples)

sample=brickfft-$backend-sample
# A cache of its own shows what a first run costs, and leaves the user's alone.
export BFFT_CACHE_DIR=${BFFT_CACHE_DIR:-$build/kernel-cache}

on_gpu() {
    local program=$build/bin/$1
    shift
    if $simulator; then
        LD_LIBRARY_PATH=$build/simulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
            BFFT_SIM_DEVICES=${BFFT_SIM_DEVICES:-1} "$program" "$@" "${extra[@]}"
    else
        "$program" "$@" "${extra[@]}"
    fi
}

# Each other rank leaves a file, and waits until rank 0 has removed it. Unlike a mark that says
# "built", that cannot be left over from an earlier job.
await_build() {
    local request=$build/waiting.$HOSTNAME.$$
    { mkdir -p "$build" && : >"$request"; } || die "cannot write to $build"
    while [[ -e $request ]]; do
        ((SECONDS < 3600)) || die "rank 0 has built nothing; do all nodes share $build?"
        sleep 0.5
    done
}

# Goes on for as long as a rank may take to arrive.
release_ranks() {
    local end=$((SECONDS + 120))
    while ((SECONDS < end)) && kill -0 $$ 2>/dev/null; do
        rm -f "$build"/waiting.*
        sleep 0.5
    done
}

# Calls the function on rank 0 alone, and gives all ranks its verdict.
build_once() {
    local failed=$build/build-failed
    if ((rank > 0)); then
        await_build
    else
        mkdir -p "$build" || die "name a folder that can be written with --build-dir"
        rm -f "$failed"
        "$1" || : >"$failed"
        if ((ranks != 1)); then
            release_ranks <&- >&- 2>&- &
            # The other ranks must be let go before this one can end.
            sleep 1
        fi
    fi
    [[ ! -e $failed ]]
}

step_build() {
    build_once build_for_gpu
}

build_for_gpu() {
    local targets=(brickfft-bench brickfft-gpu-check)
    if $simulator; then
        configure "$build" -DBUILD_TESTING=ON "-DBFFT_${backend^^}=ON" "${extra[@]}" || return
        targets+=(brickfft_simulator)
    else
        configure "$build" -DBUILD_TESTING=OFF "-DBFFT_${backend^^}=ON" \
            -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON "${extra[@]}" || return
    fi
    cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}" >"$build/build.log" 2>&1 ||
        { tail -n 40 "$build/build.log" && return 1; }
}

step_check() {
    local size=(--seconds 100)
    if $quick; then
        size=(--count 12 --points 1000)
    fi
    on_gpu brickfft-gpu-check --backend "$backend" "${size[@]}"
}

step_samples() {
    local compiler=BFFT_NVCC
    [[ $backend == cuda ]] || compiler=BFFT_HIPCC
    if [[ ! -x $(cached "$build" $compiler) ]]; then
        skip "the vendor's compiler was not found"
    elif $simulator && [[ $backend == cuda ]]; then
        skip "the CUDA runtime library does not run on the simulator"
    else
        configure "$build" "-DBFFT_${backend^^}_SAMPLES=ON" --log-level=WARNING &&
            cmake --build "$build" --target "$sample" && on_gpu "$sample"
    fi
}

# bench_suite SUITE [arguments]. A quick run has one small problem in the suite's place.
bench_suite() {
    local problems=(--suite "$1")
    if $quick; then
        problems=(16x24 --rounds 2)
        [[ $1 != gpu-callbacks ]] || problems+=(--callbacks)
        [[ $1 != gpu-convolutions ]] || problems+=(--convolve real --in-extents 8x12)
    fi
    shift
    on_gpu brickfft-bench "${problems[@]}" --devices "$backend:0" "$@"
}

race() {
    if [[ $backend == cuda ]] && ! $simulator; then
        bench_suite "$1" --compare cufft
    else
        bench_suite "$1"
    fi
}

step_bench() {
    local status=0
    race gpu || status=1
    race gpu-long || status=1
    return $status
}

step_convolutions() {
    race gpu-convolutions
}

# Passes on a sweep's table, and adds a line with the fastest value and its gain over the first.
name_winner() {
    awk -v problem="$1" '
        { print }
        $1 == "passes" { for (i = 2; i <= NF; i++) name[i - 1] = $i }
        $1 == "best" {
            for (i = 1; 2 * i < NF; i++) {
                unit = $(2 * i + 1)
                time[i] = $(2 * i) * (unit == "s" ? 1e9 : unit == "ms" ? 1e6 : unit == "us" ? 1e3 : 1)
                if (!best || time[i] < time[best]) best = i
            }
        }
        END { if (best) printf "winner: %-7s %.2f times %s: %s\n", name[best], time[1] / time[best], name[1], problem }'
}

step_candidates() {
    local status=0 problem flags log=$build/candidates.log problems=("16x24 --rounds 2")
    if ! $quick; then
        problems=({"128x128 --batch 2048",128x128x128,256x256x256,512x512x512}" --kind "{c2c,r2c,c2r}" --precision f32"
            {"64x64 --batch 4096",128x128x128,256x256x256,512x512x512}" --precision f64"
            "200x200x200 --precision f32" "256x256x256 --kind r2c --precision f32 --convolve real")
    fi
    for problem in "${problems[@]}"; do
        read -ra flags <<<"$problem"
        on_gpu brickfft-bench "${flags[@]}" --devices "$backend:0" --verify \
            --sweep passes=lines,cached,fewest | name_winner "$problem" || status=1
    done >"$log"
    grep -E '^winner|FAILED' "$log" || status=1
    say "The tables are in $log"
    return $status
}

step_callbacks() {
    race gpu-callbacks
}

step_verify() {
    local status=0 suite
    for suite in gpu gpu-long gpu-convolutions gpu-callbacks; do
        # Only the verdicts: the times were shown already.
        bench_suite $suite --verify --rounds 1 | grep -E 'FAILED|failed|verify' || status=1
    done
    return $status
}

step_solvers() {
    local status=0 problem n=256 flags
    if $quick; then
        n=8
    fi
    local half=$((n / 2))x$((n / 2))x$((n / 2))
    for problem in "--kind r2r --axes dct2,dst1,dct4" \
        "--kind r2c --convolve complex --in-extents $half --out-extents $half" \
        "--kind r2c --convolve real --in-extents $half --option passes=fewest" \
        "--kind r2c --axes dst2,dft,dft --convolve real --in-place" \
        "--kind c2r --precision f32 --in-extents $half" \
        "--precision f32 --in-format f16,planar --out-format bf16"; do
        read -ra flags <<<"$problem"
        on_gpu brickfft-bench ${n}x${n}x$n "${flags[@]}" --devices "$backend:0" --verify || status=1
    done
    return $status
}

# A back end that is not found is left out, and the report says so.
build_for_cluster() (
    local targets=(brickfft-gpu-check) testing=OFF
    if $simulator; then
        targets+=(brickfft_simulator) testing=ON
    fi
    # The launcher may have bound this rank to one core.
    taskset -pc "0-$(($(nproc --all) - 1))" $BASHPID >/dev/null
    configure "$build" -DBUILD_TESTING=$testing -DCMAKE_DISABLE_FIND_PACKAGE_MPI=OFF &&
        cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
)

# The title marks the file as a report, which a later run may replace.
build_or_report() {
    local file=${report:-brickfft-report.txt} title="BrickFFT cluster check"
    say "Building in $build"
    build_for_cluster >"$build/build.log" 2>&1 && return
    tail -n 40 "$build/build.log" >&2
    if [[ -s $file ]]; then
        [[ $(head -n 1 "$file") == "$title" ]] && mv "$file" "$file.previous" || return
    fi
    {
        printf '%s\n' "$title" "$(uname -srm)" "* build FAILED"
        tail -n 100 "$build/build.log" | sed 's/^/    /'
        printf '\nResult: 0 passed, 1 failed, 0 unavailable\n'
    } >"$file" && say "The build failed. The report is $file"
    return 1
}

check_cluster() {
    local arguments=(--cluster)
    [[ -z $backend ]] || arguments+=(--backend "$backend")
    [[ -z $launcher ]] || arguments+=(--launcher "$launcher")
    [[ -z $report ]] || arguments+=(--report "$report")
    ! $quick || arguments+=(--quick)
    build_once build_or_report || exit
    if $simulator; then
        export LD_LIBRARY_PATH=$build/simulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        export BFFT_SIM_DEVICES=${BFFT_SIM_DEVICES:-2} BFFT_SIM_OWN_GPUS=${BFFT_SIM_OWN_GPUS:-1}
    fi
    exec "$build/bin/brickfft-gpu-check" "${arguments[@]}" "${extra[@]}"
}

[[ ${steps[*]} != cluster ]] || check_cluster
run_steps step_ "${steps[@]}"
