//! `proxfit predict` and `proxfit coef`. Numbers have the digits to read back exactly.

use crate::arguments::{ChosenFit, Predict, Prediction};
use crate::chosen_fit::features_in_use;
use crate::examples::Examples;
use crate::failure::Outcome;
use crate::text::{csv_field, printable};
use proxfit::Model;
use std::io::Write;

pub fn predict(arguments: &Predict, out: &mut dyn Write) -> Outcome {
    let application = &arguments.application;
    let model = application.fit.load()?;
    let (fit, classes) = (application.fit.choose(&model)?.0, model.classes());
    let needed = features_in_use(fit);
    let examples = Examples::for_model(application.sources(&model)?, &model, Some(&needed), false)?;
    let (x, offsets) = (examples.matrix()?, examples.offsets.as_deref());
    let wants_probabilities = matches!(arguments.kind, Prediction::Probability);
    if wants_probabilities {
        model.scores_to_probabilities(&mut [])?;
    }
    if matches!(arguments.kind, Prediction::Class) {
        let names: Vec<_> = classes.names().iter().map(|name| printable(name)).collect();
        if !classes.is_multi_label() {
            let write = |class: u32| Ok(writeln!(out, "{}", names[class as usize])?);
            return fit.predict(&x, offsets)?.into_iter().try_for_each(write);
        }
        return fit.predict_labels(&x, offsets)?.chunks(names.len()).try_for_each(|row| {
            let found = names.iter().zip(row).filter(|label| *label.1).map(|label| &**label.0);
            Ok(writeln!(out, "{}", Vec::from_iter(found).join(","))?)
        });
    }
    // This finds any error before a line is written.
    fit.scores_in_blocks(&x, offsets, |_| Outcome::Ok(()))?;
    writeln!(out, "{}", class_fields(&model).join(","))?;
    fit.scores_in_blocks(&x, offsets, |scores| {
        if wants_probabilities {
            model.scores_to_probabilities(scores)?;
        }
        for row in scores.chunks(classes.len()) {
            for (at, number) in row.iter().enumerate() {
                write!(out, "{number:?}{}", if at + 1 == row.len() { '\n' } else { ',' })?;
            }
        }
        Ok(())
    })
}

pub fn coefficients(arguments: &ChosenFit, out: &mut dyn Write) -> Outcome {
    let model = arguments.load()?;
    let (fit, classes) = (arguments.choose(&model)?.0, class_fields(&model));
    // With two classes, the one column of weights belongs to the second.
    let classes = &classes[classes.len() - model.classes().columns()..];
    writeln!(out, "class,feature,weight")?;
    for (class, intercept) in classes.iter().zip(fit.intercepts()) {
        writeln!(out, "{class},(Intercept),{intercept:?}")?;
    }
    let mut weights: Vec<_> = fit.weights().collect();
    weights.sort_unstable_by_key(|&(feature, column, _)| (column, feature));
    for (feature, column, weight) in weights {
        let feature = match model.feature_names() {
            Some(names) => csv_field(&names[feature]),
            None => (feature + usize::from(!model.zero_based_file())).to_string(),
        };
        writeln!(out, "{},{feature},{weight:?}", classes[column])?;
    }
    Ok(())
}

fn class_fields(model: &Model) -> Vec<String> {
    model.classes().names().iter().map(|name| csv_field(name)).collect()
}
