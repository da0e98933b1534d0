mod regulariser;

use super::operator::simplified;
use super::{ElasticNet, Operator, Penalty, PenaltyKind};
use crate::Grouping::{Class, Feature};
use crate::MixedNorm;

#[test]
fn a_penalty_simplifies_to_the_name_that_it_equals() {
    let mixed = |p, q, by| Penalty::mixed(MixedNorm::unchecked(p, q, by));
    let plain = |p, q, by| Penalty::unpowered(MixedNorm::unchecked(p, q, by));
    // The penalty, then what it is with one column and with several, if that has a name.
    for (penalty, single, several) in [
        (mixed(1.0, 1.0, Class), Some(Penalty::LASSO), Some(Penalty::LASSO)),
        (mixed(2.0, 2.0, Class), Some(Penalty::RIDGE), Some(Penalty::RIDGE)),
        (mixed(1.0, 2.0, Class), Some(Penalty::EXCLUSIVE), Some(Penalty::EXCLUSIVE)),
        (mixed(1.0, 2.0, Feature), Some(Penalty::RIDGE), Some(Penalty::EXCLUSIVE_FEATURE)),
        (mixed(2.0, 1.0, Class), Some(Penalty::GROUP_CLASS), Some(Penalty::GROUP_CLASS)),
        (plain(2.0, 1.0, Feature), Some(Penalty::LASSO), Some(Penalty::GROUP)),
        (plain(1.0, 2.0, Class), Some(Penalty::LASSO), None),
        (plain(3.0, 2.0, Feature), Some(Penalty::GROUP_CLASS), None),
        (mixed(1.0, f64::INFINITY, Class), Some(Penalty::LASSO), None),
        (mixed(3.0, 2.0, Class), None, None),
        (Penalty::lq(1.0).unwrap(), Some(Penalty::LASSO), Some(Penalty::LASSO)),
        (Penalty::exclusive_lq(1.0).unwrap(), Some(Penalty::EXCLUSIVE), Some(Penalty::EXCLUSIVE)),
        (Penalty::exclusive_lq(0.5).unwrap(), None, None),
    ] {
        let describe =
            |penalty: &dyn Operator| (penalty.structure(), penalty.norm(), penalty.power());
        for (columns, name) in [(1, single), (3, several)] {
            let expected = describe(name.unwrap_or(penalty).operator());
            assert_eq!(describe(simplified(penalty.operator(), columns)), expected, "{penalty}");
        }
    }
}

/// `x` is the prox of `w` exactly when `strength·value(x) + conjugate(w − x) = ⟨w − x, x⟩`.
#[test]
fn an_elastic_nets_prox_value_and_conjugate_agree() {
    let w = [3.0, -0.2, 1.5, 0.0, -4.0, 0.7];
    let named = |&kind| Penalty::from_parts(kind, None, None, None, false).unwrap();
    let norm = MixedNorm::unchecked(1.5, 3.0, Class);
    let unnamed = [Penalty::mixed(norm), Penalty::unpowered(norm)];
    for penalty in PenaltyKind::ALL.iter().map(named).chain(unnamed).filter(Penalty::is_convex) {
        for (alpha, strength) in [(0.0, 2.0), (0.3, 0.1), (0.3, 2.0), (0.99, 1.0), (0.5, 100.0)] {
            let (net, mut x) = (ElasticNet::new(penalty, alpha).unwrap(), w);
            net.prox(&mut x, 2, strength).unwrap();
            let g: [f64; 6] = core::array::from_fn(|at| w[at] - x[at]);
            let product: f64 = g.iter().zip(x).map(|(g, x)| g * x).sum();
            let sum =
                strength * net.value(&x, 2).unwrap() + net.conjugate(&g, 2, strength).unwrap();
            assert!((sum - product).abs() <= 1e-12 * product, "{penalty}, {alpha}, {strength}");
        }
    }
}

#[test]
fn the_elastic_net_has_its_closed_forms() {
    let net = ElasticNet::new(Penalty::LASSO, 0.25).unwrap();
    let mut w = [5.0, -1.0, -9.0];
    assert_eq!(net.value(&w, 1), Ok(0.25 * 15.0 + 0.75 * 53.5));
    // Σ (|g| − 1)₊² / (2 · 3)
    assert!((net.conjugate(&w, 1, 4.0).unwrap() - 80.0 / 6.0).abs() < 1e-14);
    assert_eq!(net.conjugate(&[1.0], 1, 4.0), Ok(0.0));
    assert_eq!(net.conjugate(&[1.0], 1, 0.0), Ok(f64::INFINITY));
    net.prox(&mut w, 1, 4.0).unwrap();
    assert_eq!(w, [1.0, 0.0, -2.0]);

    let refused = ElasticNet::new(Penalty::LASSO, 1.5).unwrap_err();
    assert_eq!(refused.message(), "alpha is 1.5; it must be from 0 to 1");
    let no_prox = ElasticNet::new(Penalty::exclusive_lq(0.5).unwrap(), 0.5).unwrap();
    assert!(no_prox.prox(&mut w, 1, 1.0).is_err() && w == [1.0, 0.0, -2.0]);
}
