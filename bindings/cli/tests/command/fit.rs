use crate::shell::*;
use proxfit::*;

const LN_9: f64 = 2.1972245773362196;

#[test]
fn json_has_a_certified_entry_for_each_lambda() {
    let report = Shell::with_data(FAR_FROM_ZERO).json("fit - --penalty lasso --n-lambda 4");
    assert!(number(&report["seconds"]) >= 0.0);
    assert!((number(&report["lambda_max"]) - 0.375).abs() < 1e-9);
    assert_eq!(
        (&report["path"][0]["nonzeros"], &report["path"][1]["nonzeros"]),
        (&0.into(), &1.into())
    );
    for entry in report["path"].as_array().unwrap() {
        assert_eq!(entry["status"], "converged");
        assert!((0.0..=1e-4 * number(&entry["objective"])).contains(&number(&entry["gap"])));
    }
}

#[test]
fn the_table_shows_lambda_max_beside_an_empty_model() {
    let table = Shell::with_data(PAIR).ok("fit data --penalty lasso --lambda 1");
    assert!(table.contains("lambda_max = 5.000000e-1"), "{table}");
    let row = table.lines().find(|line| line.contains("converged")).unwrap();
    assert_eq!(row.split_whitespace().take(3).collect::<Vec<_>>(), ["1.000000e0", "0", "0.6931"]);
}

#[test]
fn running_out_of_iterations_is_a_status_and_a_warning() {
    let shell = Shell::with_data(FAR_FROM_ZERO);
    let arguments = "fit data --penalty lasso --lambda 1,0.01 --max-iter 1 -o model";
    let (run, report) = (shell.run(arguments), shell.json(arguments));
    assert_eq!(run.code, 0);
    assert!(run.err.starts_with("warning: 1 of 2 lambdas did not converge"), "{}", run.err);
    assert!(run.err.contains("1.000000e-2") && number(&report["path"][1]["gap"]) > 0.0);
    assert_eq!([0, 1].map(|at| &report["path"][at]["status"]), ["converged", "max-iter"]);
    assert!(shell.run("predict model data").err.contains("did not converge"));
}

#[test]
fn a_good_fit_writes_nothing_to_standard_error() {
    assert_eq!(Shell::with_data(&noisy(3)).run("fit data -o model").err, "");
}

#[test]
fn the_positive_class_does_not_depend_on_the_order_of_the_rows() {
    for text in [PAIR, "0 1:-1\n1 1:1\n"] {
        Shell::with_data(text).assert_coefficients(LASSO, &[("1,(Intercept)", 0.0), ("1,1", LN_9)]);
    }
    let far =
        Shell::with_data(FAR_FROM_ZERO).coefficients("--penalty lasso --lambda 0.3 --tol 1e-12");
    assert!(far[1].0 == "1,1" && (far[1].1 - 0.327).abs() < 1e-3, "{far:?}");
    let words = Shell::with_data("case 1:1\nctrl 1:-1\n");
    words.assert_coefficients(LASSO, &[("ctrl,(Intercept)", 0.0), ("ctrl,1", -LN_9)]);
}

#[test]
fn classes_of_one_example_fit() {
    let found = Shell::with_data(IDENTITY).coefficients(LASSO);
    let keys: Vec<_> = found.iter().map(|row| row.0.as_str()).collect();
    assert_eq!(keys, ["a,(Intercept)", "b,(Intercept)", "c,(Intercept)", "a,1", "b,2", "c,3"]);
    assert!(found[3..].iter().all(|row| (row.1 - (14.0_f64 / 3.0).ln()).abs() < 1e-4));
}

#[test]
fn one_class_is_a_plain_error() {
    Shell::with_data("1 1:1\n+1 1:2\n").fails("fit data", 1, "at least two classes");
}

#[test]
fn weights_offsets_and_factors_come_from_files() {
    let shell = Shell::with_data(PAIR);
    shell.write("weights", "\u{feff}# by row\r\n2\r\n\r\n1\r\n");
    shell.write("offsets", "1\n1");
    shell.write("factors", "0.5\n");
    let expect = |flag: &str, intercept, weight| {
        let expected = [("1,(Intercept)", intercept), ("1,1", weight)];
        shell.assert_coefficients(&format!("{LASSO} {flag}"), &expected);
    };
    expect("--weights weights", 0.3889, 2.1235);
    expect("--offsets offsets", -1.0, LN_9);
    expect("--penalty-factors factors", 0.0, 19.0_f64.ln());
}

#[test]
fn a_class_of_no_weight_is_named() {
    let shell = Shell::with_data(IDENTITY);
    shell.write("weights", "1\n1\n0\n");
    shell.fails("fit data --weights weights", 1, "\"c\"");
}

#[test]
fn every_flag_reaches_the_cores_options() {
    let shell = Shell::with_data(PAIR);
    let norm = MixedNorm::new(f64::INFINITY, 1.5, Grouping::Feature).unwrap();
    let lq = Options::new().with_penalty(Penalty::lq(0.25).unwrap());
    for (flags, expected) in [
        ("", Options::new()),
        (
            "--penalty mixed --p inf --q 1.5 --by feature --unpowered --lambda 0.1,1 --loss hinge",
            Options::new()
                .with_penalty(Penalty::unpowered(norm))
                .with_lambdas([0.1, 1.0])
                .with_loss(Loss::HINGE),
        ),
        (
            "--alpha 0.5 --margin 1 --nu 2 --no-intercept --standardize --threads 3 --trace",
            Options::new()
                .with_alpha(0.5)
                .with_loss(Loss::log(1.0, 2.0).unwrap())
                .with_intercept(false)
                .with_standardize(true)
                .with_trace(true),
        ),
        (
            "--n-lambda 2 --lambda-min-ratio 0.1 --tol 0.01 --max-iter 9 --memory-limit 1.5MiB",
            Options::new()
                .with_n_lambda(2)
                .with_lambda_min_ratio(0.1)
                .with_tol(0.01)
                .with_max_iter(9)
                .with_memory_limit(3 << 19),
        ),
        (
            "--penalty lq --q 0.25 --solver smooth --gamma 1e-4 --lambda 0.1",
            lq.clone().with_solver(Solver::Smooth).with_gamma(1e-4).with_lambdas([0.1]),
        ),
        (
            "--penalty lq --q 0.25 --norm-bound 3 --check-curvature",
            lq.with_norm_bound(3.0).with_check_curvature(true),
        ),
    ] {
        shell.ok(&format!("fit data -o model {flags}"));
        assert_eq!(Model::load(shell.path("model")).unwrap().options(), &expected);
    }
}

#[test]
fn a_non_convex_fit_has_certificates_and_a_trace_in_place_of_a_gap() {
    let shell = Shell::with_data(PAIR);
    let arguments = "fit data --penalty lq --no-intercept --lambda 0.05 --trace --check-curvature";
    let entry = &shell.json(arguments)["path"][0];
    assert!(entry["gap"].is_null() && (number(&entry["objective"]) - 0.117081).abs() < 1e-6);
    let certificate = &entry["certificate"];
    assert!(certificate["coordinate_minimum"] == true && certificate["beats_null"] == true);
    assert!(
        number(&certificate["min_eigenvalue"]) > 0.0 && number(&certificate["stationarity"]) < 1e-5
    );
    let last = number(entry["trace"].as_array().unwrap().last().unwrap());
    assert!((last - 0.117081).abs() < 1e-6);
    assert!(shell.ok(arguments).contains("stationarity  curvature"));
}

#[test]
fn a_path_that_reaches_the_memory_limit_ends_with_a_warning() {
    let shell = Shell::with_data(&noisy(3));
    let arguments = "fit data --lambda 0.01,0.001 --memory-limit 1 -o model";
    let warning = "warning: the path ends at lambda 1.000000e-2, at its --memory-limit\n";
    assert_eq!([arguments, "coef model"].map(|command| shell.run(command).err), [warning; 2]);
    assert_eq!(shell.run("coef model --lambda 0.01").err, "");
    let entry = &shell.json(arguments)["path"][0];
    assert!(entry["status"] == "memory-limit" && entry["converged"] == true);
}

#[test]
fn every_use_of_an_unconverged_fit_says_so_even_at_the_memory_limit() {
    let shell = Shell::with_data(&noisy(3));
    let flags = "data --max-iter 1 --lambda 1e-3,1e-5 --memory-limit 1 -o model";
    let ends = "the path ends at lambda 1.000000e-3, at its --memory-limit";
    let of_path = "1 of 1 lambda did not converge (max-iter), the first at 1.000000e-3; raise \
                   --max-iter or --tol, or --standardize features of unequal sizes";
    let of_fit = "the fit at lambda 1.000000e-3 did not converge (max-iter)";
    for command in ["fit", "cv"] {
        let report = shell.json(&format!("{command} {flags}"));
        assert_eq!([&report["warnings"][0], &report["warnings"][1]], [of_path, ends]);
        assert!(
            report["path"][0]["status"] == "max-iter" && report["path"][0]["converged"] == false
        );
        for command in ["predict model data", "coef model", "assess model data"] {
            assert_eq!(shell.run(command).err, format!("warning: {of_fit}\nwarning: {ends}\n"));
        }
        let report = shell.json("assess model data");
        assert!(report["status"] == "max-iter" && report["converged"] == false);
        assert_eq!(report["warnings"], serde_json::json!([of_fit, ends]));
    }
    assert_eq!(shell.ok(&format!("cv {flags}")).matches("  not converged\n").count(), 2);
}

#[test]
fn a_huge_index_fits() {
    let shell = Shell::with_data("1 4294967295:1\n0 4294967295:-1\n");
    shell.assert_coefficients(LASSO, &[("1,(Intercept)", 0.0), ("1,4294967295", LN_9)]);
    assert_eq!(shell.json("assess model data --radius 0.5 --training")["accuracy"], 1.0);
}

#[test]
fn data_with_no_features_gives_the_intercept_and_a_warning() {
    let shell = Shell::with_data("0\n0\n0\n1\n");
    assert!(shell.run("fit data").err.contains("no example has a non-zero feature"));
    shell.assert_coefficients("", &[("1,(Intercept)", -(3.0_f64.ln()))]);
}

#[test]
fn an_unpenalised_feature_that_separates_classes_is_named() {
    let shell = Shell::with_data("a 1:1 2:1\na 1:3 2:2\nb 1:2\nb 1:0.5\n");
    shell.write("factors", "1\n0\n");
    let report = shell.ok("fit data --penalty-factors factors --json");
    assert!(report.contains("feature 2 has a penalty factor of 0 and separates"), "{report}");
}

#[test]
fn a_stall_is_blamed_on_the_minimum_only_where_there_may_be_none() {
    let shell = Shell::with_data(PAIR);
    assert!(shell.ok("fit data --lambda 0 --json").contains("no finite minimum"));
    let report = shell.ok("fit data --lambda 0.1 --tol 1e-17 --json");
    assert!(
        report.contains("rounding lets no gap prove") && !report.contains("no finite"),
        "{report}"
    );
}
