//! Penalties with a ridge term, groups, a group ratio or bounds.

use crate::CASES;
use crate::harness::{self, Case};
use crate::support::allowed::{self, Allowed};
use crate::support::generate::{Pair, below, decades, pick};
use crate::support::{check, plain, refused};
use proxfit::ErrorKind::{InvalidOption, Unsupported};
use proxfit::{CompositePenalty, Grouping, MixedNorm, Options, Penalty, PenaltyKind};
use quickcheck::Gen;

/// One penalty with its parts, on a case whose largest entry is near 1, where squares stay in range.
struct Trial {
    options: Options,
    v: Vec<f64>,
    other: Vec<f64>,
    columns: usize,
    strength: f64,
}

/// Each convex kind, with a random choice of the parts that it takes.
fn trials(case: &Case) -> impl Iterator<Item = Trial> {
    let (Pair { v, other, columns }, mut generator) = (&case.0, case.3.generator());
    let size = plain::largest(v).max(plain::largest(other)).max(f64::MIN_POSITIVE);
    let norm = MixedNorm::new(1.5, 3.0, Grouping::Class).unwrap();
    let named = harness::penalties(case).filter(|each| each.is_convex() && each.p().is_none());
    named.chain([Penalty::mixed(norm), Penalty::unpowered(norm)]).map(move |penalty| {
        let [v, other] = [v, other].map(|all| Vec::from_iter(all.iter().map(|x| x / size)));
        let options = with_parts(&mut generator, penalty, v.len() / columns);
        Trial { options, v, other, columns: *columns, strength: decades(&mut generator, -3.0, 1.0) }
    })
}

fn with_parts(g: &mut Gen, penalty: Penalty, rows: usize) -> Options {
    let options = Options::new().with_penalty(penalty).with_alpha(pick(g, &[1.0, 1.0, 0.99, 0.3]));
    type AddPart<'a> = &'a dyn Fn(&mut Gen, Options) -> Options;
    let parts: [AddPart<'_>; 4] = [
        &|g, options| options.with_group_ratio(pick(g, &[0.0, 0.01, 0.5, 0.9, 1.0])),
        &|g, options| options.with_groups(Vec::from_iter((0..rows).map(|_| below(g, 3) as u32))),
        &|g, options| options.with_lower(Vec::from_iter((0..rows).map(|_| -reach(g)))),
        &|g, options| options.with_upper([reach(g)]),
    ];
    parts.iter().fold(options, |options, add| {
        let with_part = add(g, options.clone());
        if below(g, 2) == 0 && with_part.validate().is_ok() { with_part } else { options }
    })
}

fn reach(g: &mut Gen) -> f64 {
    pick(g, &[0.0, 0.1, 0.5, f64::INFINITY])
}

impl Trial {
    fn penalty(&self) -> CompositePenalty<'_> {
        CompositePenalty::new(&self.options).unwrap()
    }

    fn prox(&self, v: &[f64]) -> Vec<f64> {
        let mut x = v.to_vec();
        self.penalty().prox(&mut x, self.columns, self.strength).unwrap();
        x
    }

    fn value(&self, x: &[f64]) -> f64 {
        self.penalty().value(x, self.columns).unwrap()
    }

    fn conjugate(&self, g: &[f64]) -> f64 {
        self.penalty().conjugate(g, self.columns, self.strength).unwrap()
    }

    /// The value by its definition, within the bounds.
    fn plain_value(&self, w: &[f64]) -> f64 {
        let Self { options, columns, .. } = self;
        let (rows, ratio) = (w.len() / columns, options.group_ratio());
        let label = |row: usize| options.groups().map_or(row, |groups| groups[row] as usize);
        let members = |group: usize| -> Vec<f64> {
            w.chunks(*columns)
                .enumerate()
                .filter(|row| label(row.0) == group)
                .flat_map(|row| row.1)
                .copied()
                .collect()
        };
        let groups = Vec::from_iter((0..rows.max(3)).map(members).filter(|all| !all.is_empty()));
        let grouped: f64 = groups
            .iter()
            .map(|all| ((all.len() / columns) as f64 * plain::dot(all, all)).sqrt())
            .sum();
        let whole = |w: &[f64]| options.penalty().value(w, *columns).unwrap();
        let own = match (options.penalty().kind(), options.groups().filter(|_| ratio.is_none())) {
            (PenaltyKind::Group, _) => grouped,
            (_, Some(_)) => groups.iter().map(|all| whole(all)).sum(),
            _ => whole(w),
        };
        let (ratio, alpha) = (ratio.unwrap_or(0.0), options.alpha());
        alpha * ((1.0 - ratio) * own + ratio * grouped) + (1.0 - alpha) * plain::dot(w, w) / 2.0
    }

    fn describe(&self) -> String {
        format!("{:?} at {:e}", self.options, self.strength)
    }
}

#[test]
fn the_value_is_that_of_the_definition() {
    check(CASES, |case: Case| {
        for trial in trials(&case) {
            let x = trial.prox(&trial.v);
            allowed::NORM.equal(
                trial.value(&x),
                trial.plain_value(&x),
                1.0 + trial.value(&x),
                trial.describe(),
            );
        }
    });
}

/// `x` is the prox of `v` exactly when `strength·value(x) + conjugate(v − x) = ⟨v − x, x⟩`.
#[test]
fn the_prox_the_value_and_the_conjugate_agree() {
    check(CASES, |case: Case| {
        for trial in trials(&case) {
            let x = trial.prox(&trial.v);
            // A norm's conjugate is infinite just outside its dual ball, so rounding must fall inside.
            let g = Vec::from_iter(trial.v.iter().zip(&x).map(|(v, x)| (v - x) * (1.0 - 1e-11)));
            let sum = trial.strength * trial.value(&x) + trial.conjugate(&g);
            let is_iterative = trial.options.penalty() == Penalty::EXCLUSIVE
                && trial.options.group_ratio().is_some();
            let allowed = if is_iterative {
                allowed::CONJUGATE_BOUND
            } else {
                allowed::ROOT_FINDING_RESIDUAL
            };
            allowed.equal(sum, plain::dot(&g, &x), 1.0, trial.describe());
        }
    });
}

/// This leans on no conjugate, and holds the conjugate to Fenchel's inequality at the other point.
#[test]
fn no_other_point_beats_the_prox_or_the_conjugate() {
    check(CASES, |case: Case| {
        for trial in trials(&case) {
            let (x, rival) = (trial.prox(&trial.v), trial.prox(&trial.other));
            let cost = |x: &[f64]| {
                let distance: f64 = x.iter().zip(&trial.v).map(|(x, v)| (x - v) * (x - v)).sum();
                distance / 2.0 + trial.strength * trial.plain_value(x)
            };
            for share in [1.0, 1e-2, 1e-4] {
                let between =
                    Vec::from_iter(x.iter().zip(&rival).map(|(x, r)| x + share * (r - x)));
                allowed::CLOSED_FORM_RESIDUAL.at_most(
                    cost(&x),
                    cost(&between),
                    1.0,
                    trial.describe(),
                );
            }
            let gain = plain::dot(&trial.v, &rival) - trial.strength * trial.plain_value(&rival);
            allowed::CLOSED_FORM_RESIDUAL.at_most(
                gain,
                trial.conjugate(&trial.v),
                1.0,
                trial.describe(),
            );
        }
    });
}

/// Hölder's inequality holds for any pair, with equality between a prox and what it took away.
#[test]
fn the_dual_norm_is_the_dual_of_the_norm() {
    check(CASES, |case: Case| {
        for trial in trials(&case) {
            let (penalty, columns, x) = (trial.penalty(), trial.columns, trial.prox(&trial.v));
            let Ok(norm) = penalty.norm(&x, columns) else { continue };
            let dual = |g: &[f64]| penalty.dual_norm(g, columns).unwrap();
            let g = Vec::from_iter(trial.v.iter().zip(&x).map(|(v, x)| v - x));
            allowed::ROOT_FINDING_RESIDUAL.equal(
                norm * dual(&g),
                plain::dot(&g, &x),
                1.0,
                trial.describe(),
            );
            let bound = norm * dual(&trial.other);
            allowed::CLOSED_FORM_RESIDUAL.at_most(
                plain::dot(&trial.other, &x),
                bound,
                1.0,
                trial.describe(),
            );
        }
    });
}

#[test]
fn with_no_parts_it_is_the_plain_penalty() {
    check(CASES / 4, |case: Case| {
        for operator in harness::operators(&case) {
            let (options, mut x) =
                (Options::new().with_penalty(operator.penalty), case.0.v.clone());
            CompositePenalty::new(&options)
                .unwrap()
                .prox(&mut x, operator.columns, operator.strength)
                .unwrap();
            let scale = plain::largest(&case.0.v);
            operator.allowed_distance().all_equal(&x, &operator.prox(&case.0.v), scale, operator);
        }
    });
}

/// With the strength and the bounds scaled too, the prox of a sum of norms scales with its argument.
#[test]
fn the_prox_holds_at_any_scale() {
    for scale in [1e-300, 1e-150, 1.0, 1e150, 1e300] {
        let options = Options::new().with_penalty(Penalty::LASSO).with_group_ratio(0.5);
        let options = options.with_groups([0; 4]).with_lower([0.0]);
        let mut w = [4.0, 5.0, -7.0, 0.5].map(|w| w * scale);
        CompositePenalty::new(&options).unwrap().prox(&mut w, 1, 2.0 * scale).unwrap();
        // Thresholding at 1 leaves (3, 4), whose length then falls by √4.
        Allowed(4.0 * allowed::ULP).all_equal(
            &w,
            &[1.8, 2.4, 0.0, 0.0].map(|w| w * scale),
            5.0 * scale,
            scale,
        );
    }
}

/// Tied entries under a huge strength leave weights that are 10¹³ times smaller than themselves.
#[test]
fn a_stiff_exclusive_term_leaves_tiny_weights() {
    let (huge, strength) = (8.125e12, 8.125e12);
    let sparse = [
        huge, huge, huge, huge, huge, 8.125, 0.0, 0.0, 0.0, 0.8125, huge, huge, huge, huge, huge,
        0.0,
    ];
    let mut full = [huge; 12];
    full[4] = 0.0;
    for (v, groups, ratio) in [(&sparse[..], &[1; 8][..], 0.01), (&full, &[0, 1, 1, 1, 1, 1], 0.99)]
    {
        let (options, mut w) =
            (Options::new().with_groups(groups).with_group_ratio(ratio), v.to_vec());
        CompositePenalty::new(&options).unwrap().prox(&mut w, 2, strength).unwrap();
        // No threshold is above the largest entry, and it is the exclusive strength times a class's l1 norm.
        for class in 0..2 {
            let norm: f64 = w[class..].iter().step_by(2).sum();
            assert!((1.0 - ratio) * strength * norm <= huge, "{w:?}");
        }
    }
}

#[test]
fn a_subnormal_entry_does_not_empty_its_group() {
    let options = Options::new().with_penalty(Penalty::GROUP).with_alpha(0.5).with_groups([0]);
    let mut w = [7.0, 5e-323];
    CompositePenalty::new(&options).unwrap().prox(&mut w, 2, 8.0).unwrap();
    // (7 − 4)/(1 + 4)
    Allowed(4.0 * allowed::ULP).all_equal(&w, &[0.6, 0.0], 1.0, "the prox");
}

#[test]
fn the_elastic_net_has_its_closed_forms() {
    let options = Options::new().with_penalty(Penalty::LASSO).with_alpha(0.25);
    let net = CompositePenalty::new(&options).unwrap();
    let mut w = [5.0, -1.0, -9.0];
    assert_eq!(net.value(&w, 1), Ok(0.25 * 15.0 + 0.75 * 53.5));
    // Σ (|g| − 1)₊² / (2 · 3)
    assert!((net.conjugate(&w, 1, 4.0).unwrap() - 80.0 / 6.0).abs() < 1e-14);
    assert_eq!(net.conjugate(&[1.0], 1, 4.0), Ok(0.0));
    assert_eq!(net.conjugate(&[1.0], 1, 0.0), Ok(f64::INFINITY));
    net.prox(&mut w, 1, 4.0).unwrap();
    assert_eq!(w, [1.0, 0.0, -2.0]);
}

#[test]
fn what_has_no_meaning_is_refused() {
    let (base, mut w) = (Options::new, [1.0, -2.0]);
    refused(CompositePenalty::new(&base().with_alpha(1.5)), InvalidOption, "alpha is 1.5");
    refused(
        CompositePenalty::new(&base().with_standardize(true)),
        Unsupported,
        "standardize goes with a fit",
    );
    let three = base().with_groups([0, 0, 1]);
    refused(
        CompositePenalty::new(&three).unwrap().prox(&mut w, 1, 1.0),
        InvalidOption,
        "3 group labels for 2 features",
    );
    let no_prox = base().with_penalty(Penalty::exclusive_lq(0.5).unwrap()).with_alpha(0.5);
    assert!(CompositePenalty::new(&no_prox).unwrap().prox(&mut w, 1, 1.0).is_err());
    assert_eq!(w, [1.0, -2.0]);
    let positive = base().with_lower([0.0]);
    let positive = CompositePenalty::new(&positive).unwrap();
    refused(positive.norm(&w, 1), Unsupported, "with bounds is no power of a norm");
    assert_eq!(positive.value(&w, 1), Ok(f64::INFINITY));
}
