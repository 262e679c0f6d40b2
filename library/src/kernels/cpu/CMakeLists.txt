target_sources(brickfft_objects PRIVATE
  convert.c copy.c dense.c engine.c fft.c fold.c line.c lookup.c machine.c meeting.c middle.c
  modulate.c odd.c port.c region.c rules.c run.c span.c spectrum.c stream.c sweep.c table_cache.c
  tables.c tile.c trig_block.c trig_dense.c trig_method.c
  direct/choice.c direct/complex.c direct/direct.c direct/kernels.c direct/rader.c direct/real.c
  direct/recipe.c direct/tile.c direct/twiddles.c direct/writer.c)

set(source_root "${CMAKE_CURRENT_SOURCE_DIR}/../..")

# Builds a program from the further arguments, and has it write cpu_<name>.h.
function(bfft_add_written_header name)
  add_executable(bfft_write_${name} ${ARGN})
  target_include_directories(bfft_write_${name} PRIVATE "${source_root}" "${source_root}/../include")
  target_compile_definitions(bfft_write_${name} PRIVATE _GNU_SOURCE BFFT_VERSION="")
  target_link_libraries(bfft_write_${name} PRIVATE m)
  set_target_properties(bfft_write_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_custom_command(OUTPUT cpu_${name}.h
    COMMAND bfft_write_${name} cpu_${name}.h DEPENDS bfft_write_${name})
  add_custom_target(bfft_cpu_${name} DEPENDS cpu_${name}.h)
  add_dependencies(brickfft_objects bfft_cpu_${name})
endfunction()

bfft_add_written_header(butterflies simd/write_butterflies.c ../butterfly.c ../roots.c
  "${source_root}/base/status.c" "${source_root}/base/text.c")

# The headers that make one table of each family of kernels.
set(butterflies kernels/cpu/simd/legs.h cpu_butterflies.h)
set(kernels_headers ${butterflies} kernels/cpu/simd/instance.h)
set(odd_headers ${butterflies} kernels/cpu/simd/odd.h)
set(formats_headers kernels/cpu/simd/formats.h)
set(trig_headers kernels/cpu/simd/trig.h)
set(direct_headers kernels/cpu/direct/simd/vector.h cpu_codelets.h
  kernels/cpu/direct/simd/instance.h)

# Compiles a family in both precisions. Further arguments are compiler options.
function(bfft_add_cpu_kernels family isa vector_bytes)
  list(JOIN ${family}_headers "\"\n#include \"" includes)
  foreach(bits 32 64)
    math(EXPR real_bytes "${bits} / 8")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${family}_${isa}_f${bits}.c")
    file(CONFIGURE OUTPUT "${source}" CONTENT
      "#define BFFT_KERNELS_NAME bfft_cpu_${family}_${isa}_f${bits}
#define BFFT_FAMILY_NAME(family) bfft_cpu_##family##_${isa}_f${bits}
#define BFFT_VECTOR_BYTES ${vector_bytes}
#define BFFT_REAL_BYTES ${real_bytes}
#include \"${includes}\"
")
    target_sources(brickfft_objects PRIVATE "${source}")
    # Straight-line butterflies take minutes to build with sanitizers or variable tracking, and are
    # slow to run unoptimised.
    set_source_files_properties("${source}" TARGET_DIRECTORY brickfft_objects PROPERTIES
      COMPILE_OPTIONS "-O2;-g1;-fno-sanitize=all;-ffp-contract=fast;${ARGN}")
  endforeach()
endfunction()

# Compiles the table of kernels.h, and the tables that it points to.
function(bfft_add_block_kernels isa vector_bytes)
  foreach(family kernels formats trig)
    bfft_add_cpu_kernels(${family} ${isa} ${vector_bytes} ${ARGN})
  endforeach()
  # Without signed zeros, the compiler drops the sums with the imaginary parts that reals lack.
  bfft_add_cpu_kernels(odd ${isa} ${vector_bytes} ${ARGN} -fno-signed-zeros)
endfunction()

option(BFFT_EMULATE_AVX512 "For tests: build the 512-bit kernels from AVX2 instructions" OFF)
mark_as_advanced(BFFT_EMULATE_AVX512)

bfft_add_block_kernels(baseline 16)
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" BFFT_TARGET_IS_X86_64)
if(BFFT_TARGET_IS_X86_64)
  set(definitions BFFT_X86_KERNELS)
  set(avx2 -mavx2 -mfma -mf16c
    $<$<C_COMPILER_ID:GNU>:-mno-avx256-split-unaligned-load>
    $<$<C_COMPILER_ID:GNU>:-mno-avx256-split-unaligned-store>)
  bfft_add_written_header(codelets direct/write_codelets.c)
  bfft_add_block_kernels(avx2 32 ${avx2})
  bfft_add_cpu_kernels(direct avx2 32 ${avx2})
  bfft_add_cpu_kernels(direct single 16 ${avx2})
  if(BFFT_EMULATE_AVX512)
    list(APPEND definitions BFFT_EMULATE_AVX512)
    bfft_add_block_kernels(avx512 64 -mavx2 -mfma -Wno-psabi)
  else()
    bfft_add_block_kernels(avx512 64 -mavx512f -mfma)
    bfft_add_cpu_kernels(direct avx512 64 -mavx512f -mfma)
  endif()
  set_source_files_properties(machine.c direct/kernels.c TARGET_DIRECTORY brickfft_objects PROPERTIES
    COMPILE_DEFINITIONS "${definitions}")
endif()
