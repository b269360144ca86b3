#pragma once

namespace qpulab::testing {

inline constexpr const char* pi_host_program = QPULAB_HOSTS "/pi_host";
inline constexpr const char* probe_program = QPULAB_HOSTS "/probe";
inline constexpr const char* add_to_row_source = QPULAB_SOURCE_DIR "/tests/cli/hosts/add_to_row.qasm";

}  // namespace qpulab::testing
