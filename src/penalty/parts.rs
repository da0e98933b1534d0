//! A penalty as a name and optional parameters: the form that bindings and model files use.

use super::exclusive_lq::ExclusiveLq;
use super::lq::Lq;
use super::mixed::Mixed;
use super::{Family, Penalty, PenaltyKind};
use crate::error::ensure;
use crate::{Grouping, MixedNorm, Result, memory};
use alloc::vec::Vec;
use core::fmt;

impl Penalty {
    /// The penalty of that kind. A part that it would ignore is an error.
    ///
    /// `mixed` takes `p` (default 1), `q` (default 2), `by` (default class) and `unpowered`.
    /// `lq` takes `q` (without it, [`Self::LQ`]), and so does `exclusive-lq` (default 0.5). The others take nothing.
    pub fn from_parts(
        kind: PenaltyKind,
        p: Option<f64>,
        q: Option<f64>,
        by: Option<Grouping>,
        unpowered: bool,
    ) -> Result<Self> {
        let penalty = match kind {
            PenaltyKind::Exclusive => Self::EXCLUSIVE,
            PenaltyKind::Lasso => Self::LASSO,
            PenaltyKind::Group => Self::GROUP,
            PenaltyKind::Ridge => Self::RIDGE,
            PenaltyKind::ExclusiveFeature => Self::EXCLUSIVE_FEATURE,
            PenaltyKind::GroupClass => Self::GROUP_CLASS,
            PenaltyKind::Mixed => {
                let norm =
                    MixedNorm::new(p.unwrap_or(1.0), q.unwrap_or(2.0), by.unwrap_or_default())?;
                Self(Family::Mixed(Mixed { norm, unpowered }))
            }
            PenaltyKind::Lq => q.map_or(Ok(Self::LQ), Self::lq)?,
            PenaltyKind::ExclusiveLq => Self::exclusive_lq(q.unwrap_or(Lq::USUAL.0))?,
        };
        for (part, given, used, users) in [
            ("p", p.is_some(), penalty.p().is_some(), "mixed"),
            ("q", q.is_some(), penalty.q().is_some(), "mixed, lq or exclusive-lq"),
            ("by", by.is_some(), penalty.by().is_some(), "mixed"),
            ("unpowered", unpowered, penalty.is_unpowered(), "mixed"),
        ] {
            ensure!(
                used || !given,
                Unsupported,
                "penalty {kind} takes no {part}; that goes with penalty {users}"
            );
        }
        Ok(penalty)
    }

    /// A penalty for each kind, and for each of `qs` where the kind has a `q`. A part goes to the kinds
    /// that take it, and is an error if none does.
    #[doc(hidden)]
    pub fn each_from_parts(
        kinds: &[PenaltyKind],
        p: Option<f64>,
        qs: &[f64],
        by: Option<Grouping>,
        unpowered: bool,
    ) -> Result<Vec<Self>> {
        const WITH_Q: [PenaltyKind; 3] =
            [PenaltyKind::Mixed, PenaltyKind::Lq, PenaltyKind::ExclusiveLq];
        const MOST: usize = 1000;
        let count = kinds.len().saturating_mul(qs.len().max(1));
        ensure!(count <= MOST, TooLarge, "the lists make {count} penalties; the limit is {MOST}");
        let mut all = Vec::new();
        for kind in kinds {
            let gets = |takers: &[PenaltyKind]| {
                takers.contains(kind) || !kinds.iter().any(|other| takers.contains(other))
            };
            let (qs, is_mixed) =
                (if gets(&WITH_Q) { qs } else { &[] }, gets(&[PenaltyKind::Mixed]));
            let (p, by) = (p.filter(|_| is_mixed), by.filter(|_| is_mixed));
            for q in (0..qs.len().max(1)).map(|at| qs.get(at).copied()) {
                let named = |cause: crate::Error| match kinds.len() {
                    1 => cause,
                    _ => crate::error::error!(InvalidOption, "for penalty {kind}, {cause}"),
                };
                let penalty = Self::from_parts(*kind, p, q, by, unpowered && is_mixed);
                memory::push(&mut all, penalty.map_err(named)?)?;
            }
        }
        Ok(all)
    }

    /// The `p` of a `mixed` penalty. For the exponents behind a name, see [`Self::norm`].
    pub fn p(&self) -> Option<f64> {
        self.as_mixed().map(|mixed| mixed.norm.p())
    }

    /// The `q` of a `mixed`, `lq` or `exclusive-lq` penalty. [`Self::LQ`] has none yet.
    pub fn q(&self) -> Option<f64> {
        match self.0 {
            Family::Lq(Lq(q)) | Family::ExclusiveLq(ExclusiveLq(q)) => Some(q),
            _ => self.as_mixed().map(|mixed| mixed.norm.q()),
        }
    }

    /// The grouping of a `mixed` penalty.
    pub fn by(&self) -> Option<Grouping> {
        self.as_mixed().map(|mixed| mixed.norm.by())
    }

    /// Whether this is a `mixed` penalty that was asked to be the plain norm.
    pub fn is_unpowered(&self) -> bool {
        self.as_mixed().is_some_and(|mixed| mixed.unpowered)
    }

    fn as_mixed(&self) -> Option<Mixed> {
        if let Family::Mixed(mixed) = self.0 { Some(mixed) } else { None }
    }
}

/// The name, then any parameters: `lasso`, `lq (q = 0.5)`, `mixed (p = 3, q = inf, by class)`.
impl fmt::Display for Penalty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self.kind();
        match (self.as_mixed(), self.q()) {
            (Some(Mixed { norm, unpowered }), _) => {
                let plain = if unpowered { ", unpowered" } else { "" };
                write!(f, "{kind} (p = {}, q = {}, by {}{plain})", norm.p(), norm.q(), norm.by())
            }
            (None, Some(q)) => write!(f, "{kind} (q = {q})"),
            (None, None) => kind.fmt(f),
        }
    }
}
