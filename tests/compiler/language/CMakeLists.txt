qpulab_test(language
    SOURCES accuracy_test.cpp cases_test.cpp control_test.cpp errors_test.cpp integer_edges_test.cpp integers_test.cpp
            llvm_ir_test.cpp mappings_test.cpp memory_test.cpp speculation_test.cpp work_items_test.cpp
    USES qpulab_oracle)
set_target_properties(language_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
