#pragma once

// Each motif adds a few statements to a kernel, on memory of its own, so any of them can follow any other without a
// race.

#include "tests/differential/draft.h"

namespace qpulab::testing {

/// Bytes, halves and words by global id.
void contiguous_accesses(Draft& draft);
/// As p[-w], p[0], p[w], where the work-items' loads overlap.
void loads_at_intervals(Draft& draft);
/// Loads and stores at intervals, with others between them that may alias.
void updates_at_intervals(Draft& draft);
/// The same on 2 to 20 adjacent elements for each work-item.
void adjacent_run(Draft& draft);
void loop_of_stores(Draft& draft);
void transposition(Draft& draft);
/// At addresses that all lanes share.
void invariant_loads(Draft& draft);
void loop_of_loads(Draft& draft);

/// Reads, writes, reductions and scans between barriers.
void local_array(Draft& draft);

void global_atomics(Draft& draft);
void local_atomics(Draft& draft);

/// On 4, 8 or 16 components.
void integer_vectors(Draft& draft);
/// Scalar or vector arithmetic in which nothing rounds.
void exact_floats(Draft& draft);
/// Indexed at run time.
void private_array(Draft& draft);

}  // namespace qpulab::testing
