//! How a solve ended.

use crate::names::named_enum;

named_enum! {
    /// How the solve at one lambda ended. The fit is always the best point found.
    pub enum Status as "status" {
        /// The tolerance was met.
        Converged = "converged",
        /// The iterations ran out.
        MaxIterations = "max-iter",
        /// The progress callback asked to stop.
        Stopped = "stopped",
        /// No step helps any more: there is no finite minimum, or the tolerance is below rounding.
        Stalled = "stalled",
        /// The path ends here, because its next fit would pass the memory limit. A fit that has not
        /// converged keeps its own status, except in older files: see
        /// [`PathPoint::has_converged`](crate::PathPoint::has_converged).
        MemoryLimit = "memory-limit",
        /// No solver ran at this lambda: the fit is [made from](crate::Model::interpolated) others, which
        /// converged.
        Interpolated = "interpolated",
    }
}
