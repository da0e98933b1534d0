//! `proxfit demo`: two penalties on handwritten digits, the pixels that they choose, and a small
//! model that is ready to embed.

use crate::failure::Outcome;
use crate::grid::Grid;
use crate::options::every_core;
use crate::progress::with_bar;
use crate::text::percent;
use proxfit::export::{Export, Format};
use proxfit::selection::{Selection, cross_validate_with_progress};
use proxfit::{Classes, Dataset, Matrix, Model, Options, PathPoint, Penalty};
use std::io::{self, IsTerminal, Write};

const DIGITS: &str = include_str!("../data/digits.txt");
const SIDE: usize = 8;
const PIXELS: usize = SIDE * SIDE;
/// The sizes at which the penalties are compared. The last is drawn.
const BUDGETS: [usize; 2] = [15, 60];
/// The size of the model to embed.
const EMBEDDED: usize = 40;

#[derive(Default)]
struct Images {
    /// From 0 (blank) to 1.
    pixels: Vec<f64>,
    digits: Vec<u32>,
}

impl Images {
    /// The training images, and every fourth one to test on.
    fn split() -> [Self; 2] {
        let mut parts = <[Self; 2]>::default();
        for (at, line) in DIGITS.lines().filter(|line| !line.starts_with('#')).enumerate() {
            let part = &mut parts[usize::from(at % 4 == 3)];
            let mut counts = line.chars().filter_map(|count| count.to_digit(17));
            part.digits.extend(counts.next());
            part.pixels.extend(counts.map(|count| f64::from(count) / 16.0));
        }
        parts
    }

    fn dataset<'a>(&'a self, classes: &'a Classes) -> proxfit::Result<Dataset<'a>> {
        let x = Matrix::row_major(self.digits.len(), PIXELS, &self.pixels)?;
        Dataset::new(x, &self.digits, classes)
    }

    /// Whether a digit's average image is dark at a pixel.
    fn has_ink(&self, digit: usize, pixel: usize) -> bool {
        let images = self.pixels.chunks(PIXELS).zip(&self.digits);
        let of_digit = images.filter(|(_, label)| **label as usize == digit);
        of_digit.map(|(image, _)| image[pixel] - 0.45).sum::<f64>() > 0.0
    }
}

pub fn demo(out: &mut dyn Write) -> Outcome {
    let ([training, test], classes) = (Images::split(), Classes::numbered(10)?);
    let (train_count, test_count) = (training.digits.len(), test.digits.len());
    writeln!(out, "Handwritten digits (E. Alpaydin and C. Kaynak, UCI repository), 8 x 8 pixels.")?;
    writeln!(out, "Training on {train_count} images, and testing on {test_count} others.\n")?;
    out.flush()?;

    let (data, test) = (training.dataset(&classes)?, test.dataset(&classes)?);
    let mut models = Vec::new();
    for penalty in [Penalty::EXCLUSIVE, Penalty::LASSO] {
        let options = Options::new().with_penalty(penalty).with_threads(every_core());
        models.push(with_bar(penalty.kind().name(), |bar| {
            cross_validate_with_progress(&data, &options, &Selection::new(), bar)
        })?);
    }
    comparison(&models, &test)?.print(out)?;
    for model in &models {
        draw(largest_within(model, BUDGETS[1]), &training, out)?;
    }
    writeln!(out, "\n++ ink here counts for the digit   -- against it   .. its usual shape")?;
    out.flush()?;
    embed(&data, &test, out)
}

/// The whole job of a small model: a budget, a refit, and a header.
fn embed(data: &Dataset<'_>, test: &Dataset<'_>, out: &mut dyn Write) -> Outcome {
    writeln!(out, "\nA model to embed, with a budget of {EMBEDDED} weights:\n")?;
    let budget = Options::new().with_max_nonzeros(EMBEDDED).with_threads(every_core());
    let (mut table, mut header) = (Grid::new("<"), Vec::new());
    table.row(["", "weights", "pixels to measure", "held-out accuracy"]);
    for (name, relax) in [("as fitted", false), ("refitted", true)] {
        let options = budget.clone().with_relax(relax);
        let model = with_bar(name, |bar| {
            cross_validate_with_progress(data, &options, &Selection::new(), bar)
        })?;
        let fit = model.default_point();
        let accuracy = percent(fit.assess(test)?.accuracy());
        table.row([name, &fit.nonzeros().to_string(), &fit.features_used().to_string(), &accuracy]);
        header = Export::new(Format::C).with_prefix("digit").to_bytes(fit)?;
    }
    table.print(out)?;
    let lines = header.iter().filter(|&&byte| byte == b'\n').count();
    writeln!(
        out,
        "\nThe refit exports as {lines} lines of C, where digit_predict(pixels) gives the"
    )?;
    writeln!(out, "digit with no library and no allocation. On your own data:\n")?;
    writeln!(out, "  proxfit cv train.svm --max-nonzeros {EMBEDDED} --relax -o model")?;
    writeln!(out, "  proxfit assess model test.svm")?;
    Ok(writeln!(out, "  proxfit export model --prefix digit -o digit.h")?)
}

fn largest_within(model: &Model, budget: usize) -> PathPoint<'_> {
    model.path().rfind(|fit| fit.nonzeros() <= budget).unwrap_or(model.default_point())
}

fn comparison(models: &[Model], test: &Dataset<'_>) -> Outcome<Grid> {
    let mut table = Grid::new("<<");
    table.row(["model size", "penalty", "weights", "digits with none", "held-out accuracy"]);
    for budget in BUDGETS.map(Some).into_iter().chain([None]) {
        for model in models {
            let fit = budget.map_or(model.default_point(), |most| largest_within(model, most));
            let empty = fit.sparsity()?.features_kept().iter().filter(|&&kept| kept == 0).count();
            table.row([
                budget.map_or("cross-validated".to_owned(), |most| format!("at most {most}")),
                model.options().penalty().to_string(),
                fit.nonzeros().to_string(),
                empty.to_string(),
                percent(fit.assess(test)?.accuracy()),
            ]);
        }
    }
    Ok(table)
}

/// Draws five digits abreast, leaving out the blank margins of the images.
fn draw(fit: PathPoint<'_>, images: &Images, out: &mut dyn Write) -> Outcome {
    let mut weights = [0.0; PIXELS * 10];
    fit.dense_weights(&mut weights)?;
    let uses_margin = fit.weights().any(|(pixel, ..)| [0, SIDE - 1].contains(&(pixel % SIDE)));
    let columns = if uses_margin { 0..SIDE } else { 1..SIDE - 1 };
    let coloured = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let cell = |digit: usize, pixel: usize| {
        let (mark, colour) = match weights[pixel * 10 + digit] {
            weight if weight > 0.0 => ("++", "97;44"),
            weight if weight < 0.0 => ("--", "97;41"),
            _ if images.has_ink(digit, pixel) => ("..", "90;100"),
            _ => return "  ".to_owned(),
        };
        if coloured { format!("\x1b[{colour}m{mark}\x1b[0m") } else { mark.to_owned() }
    };
    let (penalty, kept) = (fit.model().options().penalty(), fit.sparsity()?);
    writeln!(out, "\nThe pixels that {penalty} chose, with {} weights:", fit.nonzeros())?;
    for digits in [0..5, 5..10] {
        let title = |digit: usize| format!("{digit}: {} chosen", kept.features_kept()[digit]);
        let titles = digits.clone().map(|digit| format!("{:1$}", title(digit), 2 * columns.len()));
        writeln!(out, "\n{}", abreast(titles))?;
        for row in 0..SIDE {
            let line = |digit| columns.clone().map(|at| cell(digit, row * SIDE + at)).collect();
            writeln!(out, "{}", abreast(digits.clone().map(line)))?;
        }
    }
    Ok(())
}

fn abreast(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join("    ").trim_end().to_owned()
}
