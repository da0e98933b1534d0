//! The values that the caller has set, in any order, and the core's options that they make.

use crate::enums::{GROUPINGS, LOSSES, PENALTIES};
use crate::error::{Result, ensure, error};
use crate::keys::KEYS;
use crate::memory::{collect, copied};
use crate::options::Key;
use alloc::vec::Vec;
use core::ffi::c_int;
use proxfit::selection::Selection;
use proxfit::{CompositePenalty, ErrorKind, Loss, Model, Options, Penalty};

/// The options that a cross-validation may compare several values of.
const COMPARABLE: [Key; 4] = [Key::Penalty, Key::Q, Key::Alpha, Key::GroupRatio];
/// The options that alter the penalty, beyond its kind and exponents.
const PENALTY_PARTS: [Key; 7] = [
    Key::Alpha,
    Key::PenaltyFactors,
    Key::Standardize,
    Key::Groups,
    Key::GroupRatio,
    Key::Lower,
    Key::Upper,
];

/// What the caller has set. Each value is in its range.
pub(crate) struct Settings {
    /// The first value of each option, and all the values of a list.
    numbers: [Option<f64>; KEYS.1.len()],
    lists: [Option<Vec<f64>>; KEYS.1.len()],
    pub warm_start: Option<Model>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            numbers: [None; KEYS.1.len()],
            lists: [const { None }; KEYS.1.len()],
            warm_start: None,
        }
    }
}

impl Settings {
    /// The fewest settings that give these options.
    pub fn of(options: &Options) -> Result<Self> {
        let mut settings = Self::default();
        for key in Key::all() {
            settings.lists[key as usize] = key.read_list(options)?;
            settings.numbers[key as usize] = key.read(options).filter(|&value| {
                // The penalty and the loss come before their parts, whose defaults they decide.
                Some(value) != settings.number(key)
            });
        }
        Ok(settings)
    }

    pub fn set(&mut self, key: Key, values: &[f64]) -> Result {
        let count = values.len();
        ensure!(count > 0, PROXFIT_ERROR_OPTION, "the list for {key} is empty");
        let may_be_several = key.is_list() || COMPARABLE.contains(&key);
        ensure!(
            count == 1 || may_be_several,
            PROXFIT_ERROR_OPTION,
            "{key} takes one value, not {count}"
        );
        for choice in values.chunks(if key.is_list() { count } else { 1 }) {
            // A clash with a default may yet be settled by another option.
            match key.apply(Options::new(), choice)?.validate() {
                Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error.into()),
                _ => {}
            }
        }
        self.lists[key as usize] =
            (key.is_list() || count > 1).then(|| copied(values)).transpose()?;
        self.numbers[key as usize] = Some(values[0]);
        Ok(())
    }

    pub fn unset(&mut self, key: Key) {
        (self.numbers[key as usize], self.lists[key as usize]) = (None, None);
    }

    pub fn is_list(&self, key: Key) -> bool {
        key.is_list() || self.list(key).is_some()
    }

    fn given(&self, key: Key) -> Option<f64> {
        self.numbers[key as usize]
    }

    /// Empty if the option is unset.
    fn values(&self, key: Key) -> &[f64] {
        self.list(key).unwrap_or(self.numbers[key as usize].as_slice())
    }

    fn given_number(&self, key: Key) -> c_int {
        self.given(key).map_or(0, |number| number as c_int)
    }

    /// The value that was set, or else the default.
    pub fn number(&self, key: Key) -> Option<f64> {
        self.given(key).or_else(|| {
            let kind = PENALTIES.value(self.given_number(Key::Penalty)).ok()?;
            let penalty = Penalty::from_parts(kind, None, None, None, false).ok()?;
            let kind = LOSSES.value(self.given_number(Key::Loss)).ok()?;
            let loss = Loss::from_parts(kind, None, None).ok()?;
            key.read(&Options::new().with_penalty(penalty).with_loss(loss))
        })
    }

    pub fn list(&self, key: Key) -> Option<&[f64]> {
        self.lists[key as usize].as_deref()
    }

    fn by(&self) -> Result<Option<proxfit::Grouping>> {
        self.given(Key::By).map(|by| GROUPINGS.value(by as c_int)).transpose()
    }

    fn is_unpowered(&self) -> bool {
        self.given_number(Key::Unpowered) == 1
    }

    /// The first option that has several values to compare.
    fn compared(&self) -> Option<Key> {
        COMPARABLE.into_iter().find(|&key| self.list(key).is_some())
    }

    fn penalty(&self) -> Result<Penalty> {
        if let Some(key) = self.compared() {
            return Err(error!(
                PROXFIT_ERROR_OPTION,
                "{key} has several values, which only a whole cross-validation compares"
            ));
        }
        let kind = PENALTIES.value(self.given_number(Key::Penalty))?;
        Ok(Penalty::from_parts(
            kind,
            self.given(Key::P),
            self.given(Key::Q),
            self.by()?,
            self.is_unpowered(),
        )?)
    }

    fn with_values(
        &self,
        options: Options,
        keys: impl IntoIterator<Item = Key>,
    ) -> Result<Options> {
        let mut given = keys.into_iter().filter(|&key| !self.values(key).is_empty());
        given.try_fold(options, |options, key| key.apply(options, self.values(key)))
    }

    /// The options that make up the whole penalty, for a kernel.
    pub fn penalty_options(&self) -> Result<Options> {
        self.with_values(Options::new().with_penalty(self.penalty()?), PENALTY_PARTS)
    }

    /// The penalty for a kernel that takes it with nothing mixed in.
    pub fn plain_penalty(&self) -> Result<Penalty> {
        let options = self.penalty_options()?;
        CompositePenalty::new(&options)?;
        let is_altered = |&key: &Key| {
            self.list(key).is_some() || key.read(&options) != key.read(&Options::new())
        };
        match PENALTY_PARTS.into_iter().find(is_altered) {
            Some(key) => Err(error!(
                PROXFIT_ERROR_UNSUPPORTED,
                "{key} goes with a fit, and with a penalty's value, prox and conjugate, but not with \
                 this function"
            )),
            None => Ok(options.penalty()),
        }
    }

    pub fn loss(&self) -> Result<Loss> {
        let kind = LOSSES.value(self.given_number(Key::Loss))?;
        Ok(Loss::from_parts(kind, self.given(Key::Margin), self.given(Key::Nu))?)
    }

    /// The options of a fit.
    pub fn options(&self) -> Result<Options> {
        self.options_with(self.penalty()?)
    }

    /// With the first value of each option that has several to compare.
    pub fn options_with(&self, penalty: Penalty) -> Result<Options> {
        let options = Options::new().with_penalty(penalty).with_loss(self.loss()?);
        let options = self.with_values(options, Key::all())?;
        Ok(match &self.warm_start {
            Some(model) => options.with_warm_start(model)?,
            None => options,
        })
    }

    /// Each penalty that the values of PENALTY and Q make.
    pub fn penalties(&self) -> Result<Vec<Penalty>> {
        let first = [self.given(Key::Penalty).unwrap_or(0.0)];
        let numbers = self.list(Key::Penalty).unwrap_or(&first);
        let kinds = collect(numbers.iter().map(|&number| PENALTIES.value(number as c_int)))?;
        Ok(Penalty::each_from_parts(
            &kinds,
            self.given(Key::P),
            self.values(Key::Q),
            self.by()?,
            self.is_unpowered(),
        )?)
    }

    /// The selection with every list to compare.
    pub fn comparing<'a>(
        &'a self,
        mut selection: Selection<'a>,
        penalties: &'a [Penalty],
    ) -> Selection<'a> {
        if penalties.len() > 1 {
            selection = selection.with_penalties(penalties);
        }
        selection = self.list(Key::Alpha).map_or(selection, |alphas| selection.with_alphas(alphas));
        self.list(Key::GroupRatio).map_or(selection, |ratios| selection.with_group_ratios(ratios))
    }
}
