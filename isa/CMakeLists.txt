find_package(nlohmann_json REQUIRED)

qpulab_library(isa
    SOURCES code_file.cpp disassembler.cpp instruction.cpp listing.cpp operations.cpp program_check.cpp
            program_file.cpp range_guard.cpp restrictions.cpp static_check.cpp statistics.cpp vc4c_module.cpp
    USES qpulab_support)
target_link_libraries(qpulab_isa PRIVATE nlohmann_json::nlohmann_json)
