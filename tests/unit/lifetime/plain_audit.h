// The figures of an audit, worked out the obvious way: from two whole snapshots of every collection.
#pragma once

#include "analysis/audit/audit.h"

namespace heapreel::test {

/// Has no findings and no waits. Its groups and dead holders are in no particular order.
Audit plain_audit(const Recording& recording);

}  // namespace heapreel::test
