//! Times the prox operators, the loss and its gradient beside a memory copy: `cargo bench --bench operators`.

use proxfit::Grouping::{Class, Feature};
use proxfit::{Classes, Dataset, Loss, Matrix, MixedNorm, Penalty, Result};
use std::hint::black_box;
use std::time::Instant;

/// Bell-shaped numbers from a fixed seed.
fn numbers(count: usize) -> Vec<f64> {
    let mut state = 1u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    };
    (0..count).map(|_| (0..12).map(|_| uniform()).sum()).collect()
}

/// The best time of `runs`, in nanoseconds for each entry, and the share of non-zeros in the result.
fn time(
    v: &[f64],
    runs: usize,
    mut change: impl FnMut(&mut [f64]) -> Result<()>,
) -> Result<(f64, f64)> {
    let (mut w, mut best) = (v.to_vec(), f64::INFINITY);
    for _ in 0..runs {
        w.copy_from_slice(v);
        let start = Instant::now();
        change(black_box(&mut w))?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    let size = v.len() as f64;
    Ok((1e9 * best / size, w.iter().filter(|x| **x != 0.0).count() as f64 / size))
}

/// The loss alone is timed on data with no entries, and a gradient pass on 100 entries a row.
fn time_loss(v: &[f64], copy: f64) -> Result<()> {
    let (rows, features, each) = (10_000, 5_000, 100);
    let indices: Vec<u32> =
        (0..rows * each).map(|at| at % each * 50 + at / each * 7 % 50).collect();
    println!("\n{rows} rows with {each} of {features} features, in copies of the same size.\n");
    println!("{:>7} {:>12} {:>15}", "classes", "loss a score", "pass a product");
    for count in [2, 20] {
        let (classes, labels) =
            (Classes::numbered(count)?, Vec::from_iter((0..rows).map(|i| i % count as u32)));
        let (columns, mut intercepts) = (classes.columns(), vec![0.0; classes.columns()]);
        let mut nanoseconds = |each: u32, features: usize| {
            let (starts, stored) =
                (Vec::from_iter((0..=rows).map(|i| i * each)), (rows * each) as usize);
            let x = Matrix::csr(
                rows as usize,
                features,
                &starts[..],
                &indices[..stored],
                &v[..stored],
            )?;
            let (data, weights) = (Dataset::new(x, &labels, &classes)?, &v[..features * columns]);
            let run = |out: &mut [f64]| {
                Loss::LOG
                    .mean_gradient(&data, weights, &v[..columns], out, &mut intercepts)
                    .map(drop)
            };
            Result::Ok(time(weights, 10, run)?.0 * weights.len() as f64)
        };
        let (loss, both) = (nanoseconds(0, 1)?, nanoseconds(each, features)?);
        let (scores, products) = (f64::from(rows) * columns as f64, 2.0 * f64::from(each));
        println!(
            "{count:>7} {:>12.1} {:>15.1}",
            loss / scores / copy,
            (both - loss) / scores / products / copy
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let v = numbers(1_000_000);
    let copy = |w: &mut [f64]| {
        w.copy_from_slice(&v);
        Ok(())
    };
    let (copy, _) = time(&v, 30, copy)?;
    println!("A million entries; a copy takes {copy:.2} ns an entry.\n");
    println!(
        "{:<18} {:>7} {:>9} {:>9} {:>7}",
        "penalty", "columns", "strength", "non-zero", "copies"
    );
    for (penalty, columns) in
        [(Penalty::EXCLUSIVE, 1), (Penalty::EXCLUSIVE, 20), (Penalty::EXCLUSIVE_FEATURE, 20)]
    {
        for t in [1e-8, 1e-6, 1e-5, 1e-4, 1e-2, 1.0, 100.0] {
            let (cost, kept) = time(&v, 30, |w| penalty.prox(w, columns, t))?;
            println!("{penalty:<18} {columns:>7} {t:>9.0e} {kept:>9.5} {:>7.1}", cost / copy);
        }
    }

    time_loss(&v, copy)?;

    let (v, columns) = (&v[..100_000], 20);
    println!("\n5000 x 20, in ns an entry; plain norms at half their threshold.\n");
    println!(
        "{:>5} {:>5} {:>8} {:>8} {:>8} {:>10}",
        "p", "q", "by", "powered", "plain", "projection"
    );
    let exponents = [1.0, 1.001, 1.5, 2.0, 3.0, 1000.0, f64::INFINITY];
    for (p, q) in exponents.into_iter().flat_map(|p| [1.0, 1.5, 2.0, f64::INFINITY].map(|q| (p, q)))
    {
        for by in [Class, Feature] {
            let norm = MixedNorm::new(p, q, by)?;
            let (radius, t) = (0.5 * norm.value(v, columns)?, 0.5 * norm.dual().value(v, columns)?);
            let mixed = Penalty::mixed(norm);
            let matched = t / radius.powf(mixed.power() - 1.0);
            let (powered, _) = time(v, 3, |w| mixed.prox(w, columns, matched))?;
            let (plain, _) = time(v, 3, |w| Penalty::unpowered(norm).prox(w, columns, t))?;
            let (projection, _) = time(v, 3, |w| norm.project(w, columns, radius))?;
            println!("{p:>5} {q:>5} {by:>8} {powered:>8.0} {plain:>8.0} {projection:>10.0}");
        }
    }
    Ok(())
}
