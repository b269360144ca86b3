find_package(Threads REQUIRED)

qpulab_library(debug
    SOURCES
        activity.cpp
        buffer_scalars.cpp
        build.cpp
        code_map.cpp
        condition.cpp
        diff.cpp
        drafter.cpp
        frame.cpp
        history.cpp
        lives.cpp
        messages.cpp
        pipeline.cpp
        playback.cpp
        request.cpp
        session.cpp
        stops.cpp
        survey.cpp
        triggers.cpp
        units.cpp
        waits.cpp
        worker.cpp
    USES qpulab_profile Threads::Threads)
# Its files are short, and all include the same long headers.
set_target_properties(qpulab_debug PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
