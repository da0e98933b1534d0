//! The list of penalties, and their names.

use crate::error::error;
use crate::{Error, Result};
use core::fmt;
use core::str::FromStr;

/// A family of penalties, without its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PenaltyKind {
    /// `½ Σ (l1 norm of a class)²`: a few features for each class, and no class left empty.
    #[default]
    Exclusive,
    /// `Σ |w|`: few weights overall.
    Lasso,
    /// `Σ l2 norm of a feature`: few features, shared by all classes.
    Group,
    /// `½ Σ w²`: selects nothing.
    Ridge,
    /// `½ Σ (l1 norm of a feature)²`: few classes for each feature.
    ExclusiveFeature,
    /// `Σ l2 norm of a class`: selects whole classes.
    GroupClass,
    /// `‖W‖^q / q` for any [`MixedNorm`](crate::MixedNorm), or the plain norm.
    Mixed,
    /// `Σ |w|^q` with `0 < q ≤ 1`: very few weights.
    Lq,
    /// `½ Σ (Σ |w|^q of a class)²` with `0 < q ≤ 1`: very few weights for each class.
    ExclusiveLq,
}

impl PenaltyKind {
    /// Every kind. Later releases may add to the end.
    pub const ALL: &'static [Self] = &[
        Self::Exclusive,
        Self::Lasso,
        Self::Group,
        Self::Ridge,
        Self::ExclusiveFeature,
        Self::GroupClass,
        Self::Mixed,
        Self::Lq,
        Self::ExclusiveLq,
    ];

    /// The name that the command and the bindings use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exclusive => "exclusive",
            Self::Lasso => "lasso",
            Self::Group => "group",
            Self::Ridge => "ridge",
            Self::ExclusiveFeature => "exclusive-feature",
            Self::GroupClass => "group-class",
            Self::Mixed => "mixed",
            Self::Lq => "lq",
            Self::ExclusiveLq => "exclusive-lq",
        }
    }
}

impl fmt::Display for PenaltyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for PenaltyKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|kind| kind.name() == name)
            .ok_or_else(|| error!(InvalidOption, "penalty is {name:?}; it must be one of {Names}"))
    }
}

/// The list of every kind.
struct Names;

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kinds = PenaltyKind::ALL.iter().enumerate();
        kinds.try_for_each(|(at, kind)| write!(f, "{}{kind}", if at == 0 { "" } else { ", " }))
    }
}
