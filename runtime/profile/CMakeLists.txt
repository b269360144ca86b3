qpulab_library(profile
    SOURCES
        arithmetic.cpp
        bandwidth.cpp
        floor.cpp
        json.cpp
        limit.cpp
        profile.cpp
        ranges.cpp
        subject.cpp
        text.cpp
        timeline.cpp
        what_if.cpp
    USES qpulab_runtime)
target_link_libraries(qpulab_profile PRIVATE nlohmann_json::nlohmann_json)
