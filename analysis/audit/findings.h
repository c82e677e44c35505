// Draws an audit's findings from its figures. docs/audit.md lists the thresholds.
#pragma once

#include <vector>

#include "analysis/audit/audit.h"
#include "analysis/audit/evidence.h"
#include "analysis/simulate/demand.h"

namespace heapreel {

/// What findings are drawn from.
struct AuditFigures {
  const Audit& audit;
  const AuditEvidence& evidence;
  const Recording& recording;
  const Demand* demand = nullptr;  ///< Null if the trace cannot be simulated.
  GcIndex first{};                 ///< Earlier collections count only for safety.
};

std::vector<AuditFinding> draw_findings(const AuditFigures& figures);

/// Those among them that are about a stretch of the run: `high_churn` and `gc_overhead`.
std::vector<AuditFinding> find_windows(const AuditFigures& figures);

/// One sentence, without a full stop.
std::string describe(const Violation& violation);

}  // namespace heapreel
