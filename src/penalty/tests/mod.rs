mod regulariser;

use super::operator::simplified;
use super::{Operator, Penalty};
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
