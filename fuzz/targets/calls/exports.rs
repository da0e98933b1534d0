//! An export has the size that was announced, and that of a model loads as the same fit.

use crate::arrays::Arrays;
use crate::contract::{Handle, filled, sized};
use proxfit_c::{enums::*, export::*, model::*, storage::*};
use std::ffi::{CString, c_int};
use std::ptr::null_mut;

pub fn check(model: *const Model, at: usize, a: &mut Arrays<'_>) {
    let mut how: Export = sized(|_| true).unwrap();
    how.format = a.choice(3);
    if a.choices.rarely(3) {
        how.precision = a.choice(2);
    }
    let prefix = a.choices.rarely(4).then(|| CString::new(a.choices.bytes()).unwrap_or_default());
    prefix.iter().for_each(|prefix| how.prefix = prefix.as_ptr());

    let point = sized(|out| call!(proxfit_model_point(model, at, out)));
    let (mut needed, mut count) = (0, 0);
    if !call!(proxfit_model_export(model, at, &how, null_mut(), 0, &mut needed)) {
        let is_plain = (0..3).contains(&how.format) && how.precision == 0 && prefix.is_none();
        return assert!(!is_plain || point.is_none(), "a fit cannot be exported");
    }
    let room = needed + a.choices.pick(&[1, 2, 0]) - 1;
    let write =
        |out: *mut u8| call!(proxfit_model_export(model, at, &how, out.cast(), room, &mut count));
    let bytes = filled(room, write);
    assert_eq!(bytes.as_ref().map(|_| count), (room >= needed).then_some(needed));

    let Some(bytes) = bytes.filter(|_| how.format == Format::Model as c_int) else { return };
    let (mut small, start) = (Handle::null(proxfit_model_free), bytes.as_ptr().cast());
    assert!(small.replace(|out| call!(proxfit_model_from_bytes(start, count, out))));
    let only = sized(|out| call!(proxfit_model_point(small.0, 0, out)));
    let facts = |point: Point| (point.lambda, point.objective, point.nonzeros, point.converged);
    assert_eq!(only.map(facts), point.map(facts));
}
