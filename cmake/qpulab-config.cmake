# find_package(qpulab [COMPONENTS emulator qpulab plugin]). Each component is the target qpulab::COMPONENT.

include("${CMAKE_CURRENT_LIST_DIR}/qpulab-targets.cmake")

foreach(qpulab_component IN LISTS qpulab_FIND_COMPONENTS)
    if(TARGET qpulab::${qpulab_component})
        set(qpulab_${qpulab_component}_FOUND TRUE)
    elseif(qpulab_FIND_REQUIRED_${qpulab_component})
        set(qpulab_FOUND FALSE)
        set(qpulab_NOT_FOUND_MESSAGE "This installation has no component '${qpulab_component}'. \
A whole one has emulator, qpulab and plugin; one built with QPULAB_EMULATOR_ONLY has only the first.")
    endif()
endforeach()
