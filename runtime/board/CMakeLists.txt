add_subdirectory(preload)

qpulab_library(board
    SOURCES
        channel.cpp
        confinement.cpp
        devices.cpp
        exec.cpp
        executable.cpp
        firmware.cpp
        host_process.cpp
        vcsm.cpp
        virtual_pi.cpp
    USES qpulab_runtime)
add_dependencies(qpulab_board qpulab_preload)
