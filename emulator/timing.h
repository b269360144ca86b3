#pragma once

namespace qpulab::emulator {

/// The chip's timing parameters, one set for every board. docs/accuracy.md gives the evidence for each.
/// "Clocks" are the V3D's unless a name says otherwise.
struct Timing {
    double instruction_miss_clocks = 8;  ///< On top of the L2C's time.

    double uniform_cache_bytes = 1024;
    double uniform_hit_clocks = 8;
    double uniform_restart_clocks = 4;

    double tmu_latency_clocks = 40;  ///< From a request to the load signal, when its one line is in the cache.
    double tmu_request_clocks = 20;  ///< Between two requests of one line each.
    double tmu_line_clocks = 8;      ///< For each further line.
    double tmu_misses_in_flight = 8;
    double tmu_reuse_clocks = 18;  ///< From a line's fill until another can replace it.

    double l2c_bytes = 16384;
    double l2c_hit_clocks = 12;
    double l2c_port_clocks = 4.25;  ///< Between two lines.
    double l2c_miss_clocks = 7;     ///< Between two misses.

    double vpm_read_clocks = 24;  ///< From a read setup to its first vector.
    double vpm_port_clocks = 1;
    // A row that crosses a 64-byte line of memory counts as two.
    double vdr_setup_clocks = 10;
    double vdr_row_clocks = 7;
    double vdr_word_clocks = 0.79;
    double vdw_setup_clocks = 22;
    double vdw_row_clocks = 8.5;
    double vdw_word_clocks = 0.35;

    double mutex_clocks = 4;  ///< From a release to the next holder.
    double sfu_clocks = 4;    ///< Between two uses in a slice.

    double bus_latency_core_clocks = 7;
    double bus_line_core_clocks = 5.5;
    double system_l2_bytes = 131072;
    double system_l2_line_bytes = 64;
    double system_l2_core_clocks = 4;  ///< To look in it.
    double sdram_latency_ns = 64;
    double sdram_bank_conflict_ns = 40;  ///< To go straight from one row of a bank to another.
    double sdram_row_bytes = 4096;
    double sdram_banks = 8;
};

}  // namespace qpulab::emulator
