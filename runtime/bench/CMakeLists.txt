find_package(Threads REQUIRED)

qpulab_library(bench
    SOURCES
        baseline.cpp
        chart.cpp
        csv.cpp
        document.cpp
        html.cpp
        launches.cpp
        results.cpp
        runner.cpp
        shards.cpp
        sweep.cpp
        tables.cpp
        text.cpp
        trial.cpp
    USES qpulab_profile Threads::Threads)
target_link_libraries(qpulab_bench PRIVATE nlohmann_json::nlohmann_json)
# A benchmark spends its time in the compiler and the emulator, and -O1 builds sooner.
target_compile_options(qpulab_bench PRIVATE -O1)
