//! The Lq prox is a global minimiser, and the bounds are bounds that touch.

use crate::CASES;
use crate::harness::times_power;
use crate::support::allowed::{JAAKKOLA_JORDAN, LQ_PROX, POWER};
use crate::support::check;
use crate::support::generate::{Factor, LqExponent, Pair, Scalar, Seed, near_one, uniform};
use proxfit::{Penalty, lq};

/// The strength at which `|v|` is on the threshold, where 0 ties with `β = v (2 − 2q) / (2 − q)`.
fn critical_strength(v: f64, q: f64) -> f64 {
    let kept = (2.0 - 2.0 * q) / (2.0 - q);
    times_power(kept.powf(1.0 - q) / (2.0 - q), v.abs(), 2.0 - q)
}

#[test]
fn prox_is_never_worse_than_a_dense_search() {
    check(CASES, |(Scalar(v), LqExponent(q), Factor(factor), seed): (_, _, _, Seed)| {
        let critical = critical_strength(v, q);
        for t in
            [(critical * factor).min(1e300), critical * near_one(&mut seed.generator()), factor]
        {
            let x = lq::prox(v, t, q).unwrap();
            if !v.is_normal() {
                assert!(x.abs() <= v.abs() && x * v >= 0.0);
                continue;
            }
            // The objective at x = rv, divided by v².
            let c = times_power(t, v.abs(), q - 2.0);
            let objective =
                |r: f64| 0.5 * (1.0 - r).powi(2) + if r == 0.0 { 0.0 } else { c * r.powf(q) };
            let (mut best, mut width) = (0.5f64, 0.5);
            for points in [100, 10, 10, 10, 10, 10] {
                let grid = (-points..=points)
                    .map(|step| (best + width * step as f64 / points as f64).max(0.0));
                let values = grid.map(|r| (objective(r), r));
                best = values.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
                width /= points as f64;
            }
            LQ_PROX.at_most(
                objective(x / v),
                objective(best),
                1.0,
                format_args!("objective at t = {t:e}"),
            );
            if x != 0.0 {
                let r = x / v;
                LQ_PROX.close(
                    r + c * q * r.powf(q - 1.0),
                    1.0,
                    format_args!("stationarity at t = {t:e}"),
                );
            }
        }
    });
}

#[test]
fn prox_jumps_at_the_threshold() {
    check(CASES, |(Factor(v), LqExponent(q))| {
        let critical = critical_strength(v, q);
        assert_eq!(lq::prox(v, critical * (1.0 + 1e-12), q), Ok(0.0));
        let landing = lq::prox(v, critical * (1.0 - 1e-12), q).unwrap();
        assert!(landing > 0.0);
        // The step of 1e-12 in the strength moves the root by at most twice that.
        POWER.equal(landing, v * (2.0 - 2.0 * q) / (2.0 - q), 3.0 * v, "size of the jump");
    });
}

#[test]
fn the_penalty_applies_the_scalar_prox() {
    check(CASES, |(Pair { v, columns, .. }, LqExponent(q), Factor(factor))| {
        let t = critical_strength(v[0], q).min(1e150) * factor;
        let mut x = v.clone();
        Penalty::lq(q).unwrap().prox(&mut x, columns, t).unwrap();
        assert_eq!(x, v.iter().map(|&v| lq::prox(v, t, q).unwrap()).collect::<Vec<_>>());
    });
}

#[test]
fn bounds_are_ordered_and_touch_at_eta() {
    check(CASES, |(Scalar(eta), Scalar(far), Factor(factor), LqExponent(q))| {
        if eta == 0.0 {
            return;
        }
        for w in [far, eta * factor] {
            let (linear, quadratic) =
                (lq::linear_bound(w, eta, q).unwrap(), lq::quadratic_bound(w, eta, q).unwrap());
            POWER.at_most(w.abs().powf(q), linear, linear, "the linear bound");
            POWER.at_most(linear, quadratic, quadratic, "the quadratic bound");
            let excess = times_power(0.5 * q, eta.abs(), q) * ((w.abs() - eta.abs()) / eta).powi(2);
            if excess.is_finite() && eta.is_normal() {
                POWER.close(quadratic, linear + excess, "their difference");
            }
            let steep = lq::quadratic_bound(w, eta, 2.0 * q).unwrap();
            POWER.at_most(w.abs().powf(2.0 * q), steep, steep, "the quadratic bound up to q = 2");
        }
        for w in [eta, -eta] {
            POWER.close(lq::linear_bound(w, eta, q).unwrap(), w.abs().powf(q), "linear, at eta");
            POWER.close(
                lq::quadratic_bound(w, eta, q).unwrap(),
                w.abs().powf(q),
                "quadratic, at eta",
            );
        }
    });
}

#[test]
fn smoothing_errs_by_at_most_its_value_at_zero() {
    check(CASES, |(Scalar(w), Scalar(gamma), LqExponent(half))| {
        let (gamma, q) = (gamma.abs(), 2.0 * half);
        let (smooth, exact, most) =
            (lq::smoothing(w, gamma, q).unwrap(), w.abs().powf(q), gamma.powf(half));
        POWER.at_most(exact, smooth, smooth, "from below");
        POWER.at_most(smooth, exact + most, smooth, "from above");
        POWER.close(lq::smoothing(0.0, gamma, q).unwrap(), most, "at zero");
        if (w * w + gamma).is_normal() {
            POWER.close(smooth, (w * w + gamma).powf(half), "the formula");
        }
    });
}

#[test]
fn jaakkola_jordan_bound_touches_at_plus_and_minus_xi() {
    check(CASES, |(Scalar(z), Scalar(xi), seed): (_, _, Seed)| {
        let loss = |z: f64| (-z).max(0.0) + (-z.abs()).exp().ln_1p();
        let g = &mut seed.generator();
        for (z, xi) in
            [(z, xi), (xi * near_one(g), xi), (uniform(g, -40.0, 40.0), uniform(g, -40.0, 40.0))]
        {
            let bound = |z: f64| lq::jaakkola_jordan_bound(z, xi).unwrap();
            JAAKKOLA_JORDAN.at_most(loss(z), bound(z), bound(z), "above the loss");
            JAAKKOLA_JORDAN.close(bound(xi), loss(xi), "at xi");
            JAAKKOLA_JORDAN.close(bound(-xi), loss(-xi), "at minus xi");
            let curvature = if xi.abs() < 1e-100 { 0.125 } else { (0.5 * xi).tanh() / (4.0 * xi) };
            let terms = [loss(xi), -0.5 * z, 0.5 * xi, curvature * z * z, -curvature * xi * xi];
            let size = terms.iter().map(|term| term.abs()).sum();
            JAAKKOLA_JORDAN.equal(bound(z), terms.iter().sum(), size, "the formula");
        }
    });
}
