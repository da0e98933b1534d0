//! The part that each column plays.

use super::cell::{Place, quoted};
use super::column::{Labels, Side};
use super::feature_column::FeatureColumn;
use super::header::Header;
use super::{Known, Parsed, Request, SideRequest};
use std::collections::{HashMap, HashSet};

pub struct Plan<'a> {
    pub labels: Option<Labels<'a>>,
    pub sides: Vec<Option<Side<'a>>>,
    /// In the order of their features.
    pub features: Vec<FeatureColumn<'a>>,
}

/// The names by which to recognise the header.
pub fn wanted_names(request: Request<'_>) -> Vec<&str> {
    let columns = request.known.into_iter().flat_map(Known::columns);
    request.label.into_iter().chain(columns).collect()
}

impl<'a> Known<'a> {
    /// The name of each feature's column.
    pub fn columns(self) -> impl Iterator<Item = &'a str> {
        (0..self.names.len()).map(move |feature| self.source_of(feature).0)
    }

    /// A feature's column, and its level if it is an indicator.
    fn source_of(self, feature: usize) -> (&'a str, Option<&'a str>) {
        match self.coding.and_then(|coding| coding.indicator(feature)) {
            Some(indicator) => (&indicator.column, Some(&indicator.level)),
            None => (&self.names[feature], None),
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(header: &'a Header, request: Request<'_>) -> Parsed<Self> {
        let label =
            |name| header.find(name)?.ok_or_else(|| header.lacks(&[name], "for the labels"));
        let label = request.label.map(label).transpose()?;
        let sides = request.side_columns.iter().map(|&request| side(header, request));
        let sides = sides.collect::<Parsed<Vec<_>>>()?;
        let mut taken = HashSet::new();
        for place in label.iter().chain(sides.iter().flatten().flat_map(|side| &side.places)) {
            if !taken.insert(place.position)
                && label.is_some_and(|label| label.position == place.position)
            {
                return Err(format!(
                    "column {} holds the labels, so it cannot be more",
                    quoted(place.name)
                ));
            }
        }
        for name in request.dropped.iter().flat_map(|text| header.split(text)) {
            let places = header.all_named(name);
            if places.is_empty() && request.known.is_none() {
                return Err(header.lacks(&[name], "to drop"));
            }
            taken.extend(places.iter().map(|place| place.position));
        }
        let is_free = |place: &Place<'_>| !taken.contains(&place.position);
        let features = match request.known {
            Some(known) => known_columns(header, known, is_free)?,
            None => training_columns(header, is_free)?,
        };
        Ok(Self { labels: label.map(Labels::new), sides, features })
    }
}

/// `None` unless the first name is a column's, since the request may then name a file.
fn side<'a>(header: &'a Header, request: SideRequest<'_>) -> Parsed<Option<Side<'a>>> {
    let mut places = Vec::new();
    for name in header.split(request.names) {
        match header.find(name)? {
            Some(place) => places.push(place),
            None if places.is_empty() => return Ok(None),
            None => return Err(header.lacks(&[name], &format!("of {}", quoted(request.names)))),
        }
    }
    Ok(Some(Side { places, fault_of: request.fault_of, values: Vec::new() }))
}

fn training_columns<'a>(
    header: &'a Header,
    is_free: impl Fn(&Place<'_>) -> bool,
) -> Parsed<Vec<FeatureColumn<'a>>> {
    let mut columns = Vec::new();
    for place in header.columns().filter(is_free) {
        header.find(place.name)?;
        super::reserve(&mut columns, 1)?;
        columns.push(FeatureColumn::new(place));
    }
    if columns.is_empty() {
        return Err("no column is left for the features".to_owned());
    }
    Ok(columns)
}

/// The columns of the needed features. A text column comes with all its levels.
fn known_columns<'a>(
    header: &'a Header,
    known: Known<'_>,
    is_free: impl Fn(&Place<'_>) -> bool,
) -> Parsed<Vec<FeatureColumn<'a>>> {
    let needed: HashSet<&str> = match known.needed {
        Some(features) => features.iter().map(|&feature| known.source_of(feature).0).collect(),
        None => known.columns().collect(),
    };
    let all: HashSet<&str> = known.columns().collect();
    let (mut columns, mut missing) = (Vec::<FeatureColumn<'_>>::new(), Vec::new());
    let mut slots = HashMap::new();
    for feature in (0..known.names.len()).filter(|&t| needed.contains(known.source_of(t).0)) {
        let (name, level) = known.source_of(feature);
        if !slots.contains_key(name) {
            // A name in another case will do, unless that is another feature's own.
            let is_it = |place: &Place<'_>| {
                is_free(place) && (place.name == name || !all.contains(place.name))
            };
            let place = header.find(name)?.filter(is_it);
            slots.insert(name, place.map(|_| columns.len()));
            missing.extend(place.is_none().then_some(name));
            columns.extend(place.map(FeatureColumn::new));
        }
        let Some(column) = slots[name].map(|slot| &mut columns[slot]) else { continue };
        if let Some(level) = level {
            column.words.add(level, 0)?;
        }
        column.features.push(feature as u32);
        if column.features.len() > 1 && column.features.len() != column.words.list.len() {
            return Err(format!(
                "it cannot be matched by name: the model has several features {}",
                quoted(name)
            ));
        }
    }
    let has_none = needed.is_empty() && !all.iter().any(|name| !header.all_named(name).is_empty());
    if has_none {
        missing.extend(known.columns().take(1));
    }
    if missing.is_empty() {
        Ok(columns)
    } else {
        Err(header.lacks(&missing, "of the training data"))
    }
}
