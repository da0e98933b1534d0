//! Turns a fuzzer's bytes into choices. When they run out, every choice is its first.

// Each target uses a part of this.
#![allow(dead_code)]

use proxfit::{Grouping, Options, Penalty, PenaltyKind};

pub struct Choices<'a>(pub &'a [u8]);

impl<'a> Choices<'a> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    /// True once in so many times.
    pub fn rarely(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    pub fn bytes(&mut self) -> &'a [u8] {
        let count = usize::from(self.byte()).min(self.0.len());
        self.0.split_off(..count).unwrap()
    }

    /// A multiple of 1/16 from −8 to 8, so that ties and zeros are common.
    pub fn small(&mut self) -> f64 {
        f64::from(self.byte() as i8) / 16.0
    }

    /// Mostly a small number, but any double can come, NaN included.
    pub fn double(&mut self) -> f64 {
        match self.below(8) {
            7 => f64::from_le_bytes([(); 8].map(|()| self.byte())),
            6 => self.pick(&[
                f64::MAX,
                -f64::MAX,
                1e307,
                -1e307,
                5e-324,
                1e-160,
                1e160,
                f64::INFINITY,
                f64::NAN,
            ]),
            5 => self.small() * 10f64.powi((self.byte() as i8).into()),
            _ => self.small(),
        }
    }

    pub fn finite(&mut self) -> f64 {
        Some(self.double()).filter(|value| value.is_finite()).unwrap_or(1.0)
    }

    fn exponent(&mut self) -> f64 {
        let between = 1.0 + self.small().abs();
        self.pick(&[1.0, 2.0, f64::INFINITY, between, between, 1.0 + 1e-9, 1e9])
    }

    pub fn penalty(&mut self) -> Penalty {
        match self.pick(PenaltyKind::ALL) {
            kind @ PenaltyKind::Mixed => {
                let (p, q) = (self.exponent(), self.exponent());
                let by = self.pick(&[Grouping::Class, Grouping::Feature]);
                Penalty::from_parts(kind, Some(p), Some(q), Some(by), self.flag())
            }
            kind @ (PenaltyKind::Lq | PenaltyKind::ExclusiveLq) => {
                let q = self.pick(&[0.5, 2.0 / 3.0, 1.0, 0.01, 0.3, 0.99]);
                Penalty::from_parts(kind, None, Some(q), None, false)
            }
            kind => Penalty::from_parts(kind, None, None, None, false),
        }
        .unwrap()
    }

    /// Options whose penalty has some groups, group ratio and bounds that go with it.
    pub fn composite_penalty(&mut self, features: usize) -> Options {
        let penalty = self.pick(&[Penalty::LASSO, Penalty::EXCLUSIVE, Penalty::GROUP]);
        let mut options = Options::new().with_penalty(penalty);
        if penalty != Penalty::GROUP && self.flag() {
            options = options.with_group_ratio(self.pick(&[0.5, 0.0, 1.0, 0.01, 0.99]));
        }
        if (penalty != Penalty::LASSO || options.group_ratio().is_some()) && self.flag() {
            options = options.with_groups(self.list(features, |c| c.pick(&[0, 1, 7, u32::MAX])));
        }
        if self.flag() {
            return options;
        }
        if options.groups().is_none() && options.group_ratio().is_none() {
            options = options.with_penalty(self.pick(&[
                penalty,
                Penalty::RIDGE,
                Penalty::EXCLUSIVE_FEATURE,
            ]));
        }
        let mut bounds = |sign: f64| {
            let count = self.pick(&[1, features]);
            self.list(count, |c| sign * c.pick(&[f64::INFINITY, 0.0, 0.25, 3.0, 1e-5]))
        };
        options.with_lower(bounds(-1.0)).with_upper(bounds(1.0))
    }
}
