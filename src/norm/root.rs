//! Newton's method for an increasing function, kept safe by a bracket.

/// Drives `f`, which returns its value and slope, to its root in `low..high`.
///
/// The last call of `f` is at the root, to within `tolerance` in the argument or the value. A step
/// that leaves the bracket, or follows two that did not halve the value, becomes a bisection.
pub(super) fn find_root(
    mut f: impl FnMut(f64) -> (f64, f64),
    (mut low, mut high): (f64, f64),
    mut x: f64,
    tolerance: f64,
) {
    let mut earlier = [f64::INFINITY; 2];
    // The callers' brackets need under 60 bisections, so the limit is only a guard.
    for _ in 0..200 {
        let (value, slope) = f(x);
        *(if value < 0.0 { &mut low } else { &mut high }) = x;
        // A short step shows that the root is near only if the value is small as well.
        if value.abs() <= (tolerance * slope.max(1.0)).min(0.01) || high - low <= tolerance {
            return;
        }
        let newton = x - value / slope;
        let trusted = low < newton && newton < high && value.abs() <= 0.5 * earlier[0];
        x = if trusted { newton } else { 0.5 * (low + high) };
        earlier = [earlier[1], value.abs()];
    }
}
