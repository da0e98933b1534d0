//! The root of a rising function of a size, which may be of any magnitude.

/// 64 bisections of a double's bits end the search, and at least every third step is one.
const MOST_STEPS: usize = 200;
/// A step this short, relative to the argument, is rounding error.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// Newton's method from 0, kept safe by a bracket that reaches to `high`, which may be infinite.
///
/// `f` gives a value and a slope. Where it jumps over 0, the result is on the side above.
pub(super) fn rising_root(mut f: impl FnMut(f64) -> (f64, f64), mut high: f64) -> f64 {
    let (mut low, mut x, mut earlier) = (0.0, 0.0, [f64::INFINITY; 2]);
    for _ in 0..MOST_STEPS {
        let (value, slope) = f(x);
        let newton = x - value / slope;
        if value == 0.0 || (slope.is_finite() && (newton - x).abs() <= ROUNDING * x) {
            return x;
        }
        *(if value < 0.0 { &mut low } else { &mut high }) = x;
        let middle = f64::from_bits(low.to_bits().midpoint(high.to_bits()));
        if middle <= low {
            break;
        }
        let is_trusted = low < newton && newton < high && value.abs() <= 0.5 * earlier[0];
        (x, earlier) = (if is_trusted { newton } else { middle }, [earlier[1], value.abs()]);
    }
    high
}
