# `qpulab exec` preloads these libraries into the host program.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/qpulab)
set(CMAKE_C_STANDARD 17)

add_library(qpulab_preload MODULE client.c clocks.c devices.c registers.c waits.c)
set_target_properties(qpulab_preload PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(qpulab_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(qpulab_preload PRIVATE _GNU_SOURCE)
# Programs pass null where the C library's headers say that they may not, and fortified headers define open() themselves.
target_compile_options(qpulab_preload PRIVATE -fno-delete-null-pointer-checks -U_FORTIFY_SOURCE
    $<$<C_COMPILER_ID:GNU>:-Wno-nonnull-compare>)

# The loader takes a library that is already loaded for any request that matches its soname, even a whole path.
# So there is one stand-in for each name by which programs ask for libbcm_host.
function(qpulab_bcm_host name soname)
    add_library(${name} MODULE bcm_host.c)
    target_link_options(${name} PRIVATE LINKER:-soname,${soname})
    add_dependencies(qpulab_preload ${name})
endfunction()

qpulab_bcm_host(bcm_host libbcm_host.so)
qpulab_bcm_host(bcm_host_0 libbcm_host.so.0)
qpulab_bcm_host(bcm_host_opt /opt/vc/lib/libbcm_host.so)
