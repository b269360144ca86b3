#pragma once

#include "emulator/steps.h"

namespace qpulab::emulator {

/// The steps of a chain that need more than the registers: see chains.h.
struct ControlRoutines {
    Routine attend;  ///< At Chains::outside.

    // These stand within a segment.
    Routine branch;          ///< With the offset `operand`, if the condition `code` holds.
    Routine branch_and_end;  ///< The same, where the next step is `end`.
    Routine take_lookup;     ///< From the TMU `code`.

    // These end a chain, whose last segment is `operand`.
    Routine end;    ///< Lets the delayed effects that are due happen.
    Routine issue;  ///< Hands the next instruction to Engine::issue().

    // The rest start the segment `operand`.
    Routine land;  ///< Brings in a result of the SFU.

    // Reads deliver to `target`.
    Routine read_uniform;
    Routine read_vpm;
    Routine await_load;
    Routine await_store;
    Routine acquire_mutex;
    Routine pass_semaphore;  ///< Segment::word is the instruction's immediate.
    // `code` is the TMU. If an ALU reads the old r4, the load is in two halves, with its steps between.
    Routine load_lookup;
    Routine await_lookup;
    Routine await_lookup_and_read_uniform;

    // Writes take the vector `a`, or the word that is its lane 0 plus Segment::word. `code` is the address.
    Routine request_lookup;
    Routine start_sfu;  ///< `a` is the result already.
    Routine write_vpm;
    Routine set_up_read;
    Routine set_up_write;
    Routine start_load;
    Routine start_store;
    Routine release_mutex;
    Routine restart_uniforms;
    Routine set_tmu_swap;
};

[[nodiscard]] const ControlRoutines& control_routines();

}  // namespace qpulab::emulator
