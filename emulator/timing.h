#pragma once

namespace qpulab::emulator {

/// The chip's timing parameters, one set for every board. docs/accuracy.md gives the evidence for each.
/// "Clocks" are the V3D's unless a name says otherwise.
struct Timing {
    double instruction_miss_clocks = 0;

    double uniform_cache_bytes = 1024;
    double uniform_hit_clocks = 8;
    double uniform_miss_gap_clocks = 0;
    double uniform_restart_clocks = 4;

    double tmu_latency_clocks = 40;
    double tmu_request_clocks = 4;
    double tmu_line_clocks = 4;
    double tmu_misses_in_flight = 8;
    double tmu_reuse_clocks = 4;

    double l2c_bytes = 32768;
    double l2c_hit_clocks = 12;
    double l2c_port_clocks = 4;
    double l2c_miss_clocks = 4;

    double vpm_read_clocks = 24;
    double vpm_port_clocks = 4;
    double vdr_setup_clocks = 12;
    double vdr_row_clocks = 3;
    double vdr_word_clocks = 1;
    double vdw_setup_clocks = 12;
    double vdw_row_clocks = 7.6;
    double vdw_word_clocks = 0.4;

    double mutex_clocks = 4;
    double sfu_clocks = 4;

    double bus_latency_core_clocks = 12;
    double bus_line_core_clocks = 4;
    double system_l2_bytes = 131072;
    double system_l2_core_clocks = 4;
    double system_l2_line_bytes = 32;
    double sdram_latency_ns = 45;
    double sdram_row_miss_ns = 20;
    double sdram_turn_ns = 10;
    double sdram_row_bytes = 4096;
    double sdram_banks = 8;
};

}  // namespace qpulab::emulator
