qpulab_test(language
    SOURCES case_kinds_test.cpp cases_test.cpp control_test.cpp errors_test.cpp floats_test.cpp integer_edges_test.cpp
            integers_test.cpp llvm_ir_test.cpp mappings_test.cpp memory_test.cpp printf_test.cpp
            speculation_test.cpp spin_locks_test.cpp work_items_test.cpp
    USES qpulab_oracle)
set_target_properties(language_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(builtins)
