qpulab_test(debug SOURCES analysis_test.cpp draft_test.cpp session_test.cpp variables_test.cpp worker_test.cpp
            USES qpulab_debug qpulab_oracle)
