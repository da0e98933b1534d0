//! Budgets, refits, and accuracy against size.

use crate::shell::*;

#[test]
fn a_fit_that_reaches_its_budget_can_be_used_at_once() {
    let shell = Shell::with_data(&noisy(3));
    let report =
        shell.json("fit data --penalty lasso --max-features 4 --relax-strength 0.01 -o model");
    assert_eq!(column(&report, "features_used").last(), Some(&4.0));
    assert_eq!(
        (&report["ended_at_budget"], number(&report["relax_strength"])),
        (&true.into(), 0.01)
    );
    assert_eq!(shell.json("assess model data")["features_used"], 4);
    assert!(
        shell.ok("fit data --max-nonzeros 99 -o model").contains("before it reaches its budget")
    );
    shell.fails("coef model", 1, "no lambda was chosen");
    shell.fails("fit data --max-nonzeros 2", 1, "use penalty lasso");
    shell.fails("fit absent --penalty ridge --max-nonzeros 2", 2, "use exclusive, lasso");
}

#[test]
fn cv_shows_each_strength_and_the_best_fit_of_each_size() {
    let shell = Shell::with_data(&noisy(3));
    let arguments = "cv data --penalty lq --max-nonzeros 7 --relax-strength 0.01";
    let (report, shown) = (shell.json(arguments), shell.ok(arguments));
    assert!(shown.contains(" gap ") && !shown.contains("stationarity"));
    let (sizes, means) = (column(&report, "nonzeros"), column(&report, "mean"));
    let rows = Vec::from_iter(
        shown
            .split("each budget of weights:\n")
            .nth(1)
            .unwrap()
            .lines()
            .skip(1)
            .take_while(|row| !row.is_empty()),
    );
    assert!(rows.len() >= 2, "{shown}");
    for row in rows {
        let cells = Vec::from_iter(row.split_whitespace().map(|cell| cell.parse::<f64>().unwrap()));
        let within = sizes.iter().zip(&means).filter(|fit| (1.0..=cells[0]).contains(fit.0));
        assert!(
            (cells[4] / within.map(|fit| *fit.1).fold(f64::MAX, f64::min) - 1.0).abs() < 1e-3,
            "{row}"
        );
    }
    let arguments = "cv data --max-nonzeros 4 --relax";
    let (report, shown) = (shell.json(arguments), shell.ok(arguments));
    let kept = shown.lines().find(|line| line.ends_with("< kept")).unwrap();
    assert!(kept.starts_with(&format!("{:e} ", number(&report["relax_strength"]))), "{shown}");
    assert!(report["refits"][0]["strength"].is_null() && shown.contains("no refit"));
}

#[test]
fn assess_shows_each_size_as_it_would_that_fit() {
    let shell = Shell::with_data(&noisy_table(3));
    shell.ok("fit data --label y --penalty lasso --max-nonzeros 9 -o model");
    let report = shell.json("assess model data --sizes");
    let sizes = report["sizes"].as_array().unwrap();
    assert!(
        sizes.len() > 4 && sizes.windows(2).all(|pair| pair[0]["nonzeros"] != pair[1]["nonzeros"])
    );
    for size in sizes {
        let alone = shell.json(&format!("assess model data --lambda {}", size["lambda"]));
        assert!(
            ["nonzeros", "features_used", "accuracy", "macro_f1"]
                .iter()
                .all(|key| size[key] == alone[key])
        );
    }
    assert_eq!(
        shell.ok("assess model data --sizes").lines().filter(|row| row.ends_with('#')).count(),
        sizes.len()
    );
    shell.fails("assess model data --sizes --lambda last", 2, "cannot be used with");
}
