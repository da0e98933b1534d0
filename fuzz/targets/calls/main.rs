//! Any sequence of calls to the C interface keeps the header's rules, and its answers agree.

#![no_main]

mod arrays;
#[path = "../choices.rs"]
mod choices;
#[macro_use]
mod contract;
mod exports;
mod steps;

use arrays::Arrays;
use contract::{Handle, filled, sized};
use proxfit_c::{comparison::*, options::*, predict::*, storage::*, svmlight::*};
use proxfit_c::{data::*, fit::*, guarantees::*, kernels::*, lq::*, metrics::*, model::*};
use std::ffi::{CString, c_int, c_void};
use std::ptr::{null, null_mut};

struct Program<'a> {
    data: Handle<Data>,
    options: Handle<Options>,
    model: Handle<Model>,
    arrays: Arrays<'a>,
}

/// Stops a fit when its allowance of reports is spent, so that no input runs for long.
unsafe extern "C" fn spend(_: *const Progress, allowance: *mut c_void) -> c_int {
    let left = unsafe { &mut *allowance.cast::<i32>() };
    *left -= 1;
    c_int::from(*left < 0)
}

impl Program<'_> {
    fn shape(&self) -> (usize, usize, usize) {
        let mut shape = (1, 1, 2);
        call!(proxfit_data_shape(self.data.0, &mut shape.0, &mut shape.1, &mut shape.2));
        shape
    }

    fn set_option(&mut self) {
        let (a, options) = (&mut self.arrays, self.options.0);
        let option = a.choice(Key::RelaxStrength as usize + 1);
        let value = if a.choices.flag() { a.choices.double() } else { a.choice(9).into() };
        let mut read = f64::NAN;
        if call!(proxfit_options_set(options, option, value))
            && call!(proxfit_options_get(options, option, &mut read))
        {
            assert!(read == value || value > 1e18, "option {option}: {value} became {read}");
        }
        let length = a.choices.below(5);
        let (values, count) = a.numbers(length);
        call!(proxfit_options_set_list(options, option, values, count));
    }

    /// A list that is likely to suit its option and the data, as random numbers seldom do.
    fn set_list(&mut self) {
        let ((_, features, classes), options, a) = (self.shape(), self.options.0, &mut self.arrays);
        let (features, few) = (features.min(8), 1 + a.choices.below(2));
        let (key, length, items): (_, _, &[f64]) = a.choices.pick(&[
            (Key::Groups, features, &[0.0, 1.0, 9.0][..]),
            (Key::Lower, features, &[0.0, -0.5, f64::NEG_INFINITY]),
            (Key::Upper, 1, &[0.0, 0.5, 1e-300]),
            (Key::ClassWeights, classes, &[1.0, 5.0, 1e300, 1e-300]),
            (Key::Penalty, few, &[0.0, 1.0, 2.0, 3.0, 7.0]),
            (Key::Q, few, &[0.5, 1.0]),
            (Key::Alpha, few, &[1.0, 0.5, 0.0]),
            (Key::GroupRatio, few, &[0.5, 1.0, 0.0]),
            (Key::Lambda, few, &[0.1, 0.01]),
        ]);
        let values = a.choices.list(length.max(1), |c| c.pick(items));
        assert!(call!(proxfit_options_set_list(
            options,
            key as c_int,
            values.as_ptr(),
            values.len()
        )));
    }

    /// A fit with likely budgets and refits, on a path that is short enough to finish.
    fn fit_small(&mut self) {
        let (options, choices) = (self.options.0, &mut self.arrays.choices);
        for (key, values) in [
            (Key::NLambda, &[Some(2.0), Some(3.0), None][..]),
            (Key::Relax, &[Some(1.0), None]),
            (Key::MaxNonzeros, &[None, None, Some(1.0), Some(3.0), Some(6.0)]),
            (Key::MaxFeatures, &[None, None, Some(1.0), Some(2.0)]),
            (Key::RelaxStrength, &[None, None, None, Some(0.01), Some(1e-300), Some(1e300)]),
        ] {
            assert!(match choices.pick(values) {
                Some(value) => call!(proxfit_options_set(options, key as c_int, value)),
                None => call!(proxfit_options_unset(options, key as c_int)),
            });
        }
        self.fit();
    }

    fn start_warm(&mut self) {
        let model = if self.arrays.choices.rarely(4) { null() } else { self.model.0.cast_const() };
        assert!(call!(proxfit_options_set_warm_start(self.options.0, model)));
    }

    fn make_data(&mut self) {
        let a = &mut self.arrays;
        if a.choices.rarely(4) {
            let (text, base, model) = (a.choices.bytes(), a.choice(2), self.model.0);
            let (start, count) = (text.as_ptr().cast(), text.len());
            if a.choices.rarely(3) {
                self.data
                    .replace(|out| call!(proxfit_data_parse_multi_label(start, count, base, out)));
                return;
            }
            if a.choices.flag() {
                self.data.replace(|out| call!(proxfit_data_parse(start, count, base, model, out)));
                return;
            }
            let names = [c"0", c"1", c"2"].map(|name| name.as_ptr());
            let mut schema: Schema = sized(|_| true).unwrap();
            (schema.names, schema.classes) = (names.as_ptr(), a.choices.below(4));
            (schema.features, schema.numeric, schema.zero_based) = (a.count(4), a.choice(2), base);
            schema.multi_label = a.choice(2);
            if self.data.replace(|out| call!(proxfit_data_parse_shard(start, count, &schema, out)))
            {
                let (_, features, classes) = self.shape();
                assert_eq!((features, classes), (schema.features, schema.classes));
            }
            return;
        }
        let (rows, features) = (3 + a.choices.below(6), 1 + a.choices.below(4));
        let (x, classes) = (a.matrix(rows, features), 2 + a.choices.below(2));
        if a.choices.rarely(3) {
            let (starts, total) = a.starts_of_sets(x.rows);
            let ((labels, count), classes) = (a.cycle(total, classes), a.count(classes));
            self.data.replace(|out| {
                call!(proxfit_data_new_multi_label(&x, starts, labels, count, classes, out))
            });
            return;
        }
        let (labels, count) = a.cycle(rows, classes);
        let classes = a.count(classes);
        self.data.replace(|out| call!(proxfit_data_new(&x, labels, count, classes, out)));
    }

    fn change_data(&mut self) {
        let ((rows, features, classes), data, a) = (self.shape(), self.data.0, &mut self.arrays);
        let (change, columns) = (a.choices.below(4), a.columns(classes));
        let (values, count) = a.numbers([rows, rows * columns, classes, features][change]);
        let names = a.choices.list(count, |c| CString::new(c.bytes()).unwrap_or_default());
        let names = Vec::from_iter(names.iter().map(|name| name.as_ptr()));
        let (names, numeric) = (names.as_ptr(), a.choice(2));
        match change {
            0 => call!(proxfit_data_set_weights(data, values, count)),
            1 => call!(proxfit_data_set_offsets(data, values, count)),
            2 => call!(proxfit_data_set_class_names(data, names, count, numeric)),
            _ => call!(proxfit_data_set_feature_names(data, names, count)),
        };
    }

    fn fit(&mut self) {
        let (rows, data, options, a) =
            (self.shape().0, self.data.0, self.options.0, &mut self.arrays);
        let mut allowance = a.choices.pick(&[12, 0, 1, 3]);
        call!(proxfit_options_set_callback(options, Some(spend), (&raw mut allowance).cast()));
        let mut selection: Selection = sized(|_| true).unwrap();
        selection.measure = a.choice(6);
        match a.choices.below(6) {
            0 => selection.folds = a.count(2),
            1 => (selection.fold_ids, selection.count) = a.cycle(rows, 3),
            2 => selection.validation = data,
            _ => {
                self.model.replace(|out| call!(proxfit_fit(data, options, out)));
                return;
            }
        }
        if self.model.replace(|out| call!(proxfit_cross_validate(data, options, &selection, out))) {
            let with_counts = a.choices.flag();
            steps::repeat(data, options, selection, self.model.0, with_counts);
        }
    }

    /// A model can always be saved, and its copy outlives it.
    fn copy_model(&mut self) {
        let (model, mut count) = (self.model.0, 0);
        let sized = call!(proxfit_model_to_bytes(model, null_mut(), 0, &mut count));
        assert_eq!(sized, !model.is_null(), "a model cannot be saved");
        let write = |out: *mut u8| call!(proxfit_model_to_bytes(model, out.cast(), count, &mut 0));
        let Some(bytes) = filled(count, write) else { return };
        self.options.replace(|out| call!(proxfit_model_options(model, out)));
        let start = bytes.as_ptr().cast();
        assert!(self.model.replace(|out| call!(proxfit_model_from_bytes(start, count, out))));
    }

    fn use_model(&mut self) {
        let (model, choice, mut index) = (self.model.0, self.arrays.choice(2), usize::MAX);
        let has_choice = call!(proxfit_model_set_choice(model, choice));
        let Some(summary) = sized(|out| call!(proxfit_model_summary(model, out))) else { return };
        assert!(!call!(proxfit_model_default_index(model, &mut index)) || index == summary.best);
        assert!(!has_choice || index == [summary.best_mean, summary.one_se][choice as usize]);
        let at = self.arrays.choice(summary.lambdas) as usize;
        let point = sized(|out| call!(proxfit_model_point(model, at, out)));
        assert_eq!(point.is_some(), at < summary.lambdas);
        let size = summary.features * summary.columns;
        let room = self.arrays.count(size);
        if let Some(w) = filled(room, |out| call!(proxfit_model_weights(model, at, out, room))) {
            let point = point.unwrap();
            assert_eq!(w[..size].iter().filter(|&&w| w != 0.0).count(), point.nonzeros);
            let used = (0..size).filter(|&at| w[at] != 0.0).map(|at| at / summary.columns);
            let used = Vec::from_iter(used);
            let (start, count) = (used.as_ptr(), used.len());
            assert_eq!(used.chunk_by(|a, b| a == b).count(), point.features_used);
            filled(count, |out| call!(proxfit_model_deviations(model, start, count, out))).unwrap();
        }
        let setting = |item| sized(|out| call!(proxfit_model_setting(model, item, out)));
        let chosen = (0..summary.settings).map(|item| setting(item).unwrap().chosen).sum::<c_int>();
        assert!(chosen == c_int::from(summary.settings > 0) && setting(summary.settings).is_none());
        let refit = |item| sized(|out| call!(proxfit_model_refit(model, item, out)));
        let is_held =
            |item| refit(item).unwrap().strength.total_cmp(&summary.relax_strength).is_eq();
        assert!(summary.refits == 0 || (0..summary.refits).any(is_held));
        assert!(refit(summary.refits).is_none());
        exports::check(model, at, &mut self.arrays);
        self.predict(&summary, at);
        self.judge(at);
    }

    fn predict(&mut self, summary: &Summary, at: usize) {
        let (model, classes, a) = (self.model.0, summary.classes, &mut self.arrays);
        let (x, noise) = (&a.matrix(2, summary.features.min(8)), a.choice(3));
        let (rows, room) = (x.rows, a.count(x.rows * classes));
        let (o, n) =
            if summary.has_offsets == 1 { a.numbers(2 * summary.columns) } else { (null(), 0) };
        let labels = filled(rows, |out| call!(proxfit_predict(model, at, x, o, n, out, rows)));
        let scores =
            filled(room, |out| call!(proxfit_predict_scores(model, at, x, o, n, out, room)));
        for (row, &label) in
            scores.iter().flat_map(|z| z.chunks(classes)).zip(labels.iter().flatten())
        {
            assert!(row.iter().all(|&score| score <= row[label as usize]));
        }
        let sets = filled(room, |out| call!(proxfit_predict_labels(model, at, x, o, n, out, room)));
        assert!(if summary.multi_label == 1 { labels.is_none() } else { sets.is_none() });
        let decisions = sets.iter().flatten().zip(scores.iter().flatten());
        assert!(decisions.take(rows * classes).all(|(&has, &score)| has == i32::from(score > 0.0)));
        let p =
            filled(room, |out| call!(proxfit_predict_probabilities(model, at, x, o, n, out, room)));
        for row in p.iter().flat_map(|p| p.chunks(classes).take(rows)) {
            let adds_up = summary.multi_label == 1 || (row.iter().sum::<f64>() - 1.0).abs() < 1e-12;
            assert!(adds_up && row.iter().all(|p| (0.0..=1.0).contains(p)), "{row:?}");
        }
        let radii =
            |out| call!(proxfit_certified_radii(model, at, x, o, n, noise, null(), out, rows));
        assert!(filled(rows, radii).iter().flatten().all(|&radius| radius >= 0.0));
        filled(40, |out| {
            call!(proxfit_weakest_direction(model, at, x, o, n, 0, noise, null(), out, 40))
        });
    }

    fn judge(&mut self, at: usize) {
        let (model, data, a) = (self.model.0, self.data.0, &mut self.arrays);
        if let Some(metrics) = sized(|out| call!(proxfit_assess(model, at, data, out))) {
            let shares =
                [metrics.accuracy, metrics.macro_f1, metrics.micro_f1, metrics.hamming_loss];
            assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{shares:?}");
        }
        filled(16, |out| call!(proxfit_assess_classes(model, at, data, out, 16)));
        filled(16, |out| call!(proxfit_assess_confusion(model, at, data, out, 16)));
        let ([u, v], set) = ([a.choices.double(), a.choices.double()], a.choice(2));
        let robust = sized(|out| {
            call!(proxfit_robust_loss(
                model,
                at,
                data,
                set,
                null(),
                u,
                out,
                null_mut(),
                null_mut(),
                0
            ))
        });
        assert!(robust.is_none_or(|robust| robust.value >= robust.nominal * (1.0 - 1e-12)));
        for bound in [
            sized(|out| call!(proxfit_bound_margin(model, at, data, v, out))),
            sized(|out| call!(proxfit_bound_fitted_norm(model, at, data, u, 0.05, out))),
            sized(|out| call!(proxfit_bound_fixed_norm(model, at, data, u, v, 0.05, out))),
            sized(|out| call!(proxfit_bound_lq(model, at, data, 0.5, u, v, 0.05, out))),
        ] {
            assert!(bound.is_none_or(|bound| bound.value >= bound.empirical));
        }
    }

    fn use_kernels(&mut self) {
        let ((_, features, classes), data, options) = (self.shape(), self.data.0, self.options.0);
        let a = &mut self.arrays;
        let (rows, columns) = (a.count(features.min(8)), a.columns(classes));
        let (size, t) = (rows * columns, a.choices.double());
        let mut numbers = a.choices.list(2 * size + columns, choices::Choices::double);
        let w = numbers.as_mut_ptr();
        let (other, b) = (w.wrapping_add(size), w.wrapping_add(2 * size));
        let (gradient, b_gradient) = (&mut vec![0.0; size], &mut vec![0.0; columns]);
        let (g, h) = (gradient.as_mut_ptr(), b_gradient.as_mut_ptr());
        let bits = |numbers: &[f64]| Vec::from_iter(numbers.iter().map(|w| w.to_bits()));
        let before = bits(&numbers);
        let value = filled(1, |out| match a.choices.below(9) {
            0 => call!(proxfit_penalty_value(options, w, rows, columns, out)),
            1 => call!(proxfit_penalty_conjugate(options, w, rows, columns, t, out)),
            2 => call!(proxfit_norm_dual(options, w, rows, columns, out)),
            3 => call!(proxfit_penalty_prox(options, w, rows, columns, t)),
            4 => call!(proxfit_norm_project(options, w, rows, columns, t)),
            5 => call!(proxfit_loss_value(options, w, size, 1, out, g)),
            6 => call!(proxfit_loss_mean(options, data, w, b, rows, columns, out, g, h)),
            7 => call!(proxfit_norm_value(options, w, rows, columns, out)),
            _ => call!(proxfit_lq_update(data, t, 0.5, other, w, size, b, out)),
        });
        match value {
            Some(value) => assert!(value[0] >= 0.0 && !gradient.iter().any(|g| g.is_nan())),
            None => assert_eq!(bits(&numbers), before),
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut program = Program {
        data: Handle::null(proxfit_data_free),
        options: Handle::null(proxfit_options_free),
        model: Handle::null(proxfit_model_free),
        arrays: Arrays::new(bytes),
    };
    assert!(program.options.replace(|out| call!(proxfit_options_new(out))));
    for _ in 0..24 {
        if program.arrays.choices.0.is_empty() {
            break;
        }
        let step = program.arrays.choices.pick(&[
            Program::set_option,
            Program::make_data,
            Program::change_data,
            Program::fit,
            Program::copy_model,
            Program::use_model,
            Program::use_kernels,
            Program::set_list,
            Program::start_warm,
            Program::fit_small,
        ]);
        step(&mut program);
    }
});
