//! Groups, bounds, the squared hinge, sets of labels, class weights, warm starts and comparisons.

use crate::shell::{LASSO, PAIR, Shell, column, noisy, number};

const TAGGED: &str = "a,b 1:1 2:1\na 1:1 2:-1\nb 1:-1 2:1\n 1:-1 2:-1\n";

#[test]
fn a_bound_is_a_number_or_a_file() {
    let shell = Shell::with_data(PAIR);
    shell.write("upper", "\u{feff}\"x\"\r\n0.5\r\n");
    for bound in
        ["--upper 0.5", "--upper upper", "--lower -inf --upper 0.5", "--lower -1 --upper 0.5"]
    {
        shell.assert_coefficients(
            &format!("{LASSO} {bound}"),
            &[("1,(Intercept)", 0.0), ("1,1", 0.5)],
        );
    }
    shell.fails("fit data --lower 0.5", 2, "lower is 0.5; it must be at most 0");
    shell.fails("fit data --lower 0 --loss hinge", 2, "use squared-hinge");
    shell.write("lower", "1\n");
    shell.fails("fit data --lower lower", 1, "line 1");
}

#[test]
fn the_squared_hinge_reaches_its_known_minimum_and_has_no_probabilities() {
    let shell = Shell::with_data(PAIR);
    shell.assert_coefficients(
        &format!("{LASSO} --loss squared-hinge"),
        &[("1,(Intercept)", 0.0), ("1,1", 0.95)],
    );
    shell.fails("predict model data --type probability", 1, "gives no probabilities");
}

#[test]
fn a_file_of_groups_means_the_same_however_it_is_saved() {
    let shell = Shell::with_data(&noisy(3));
    let fit = |text: &str| {
        shell.write("groups", text);
        column(&shell.json("fit data --penalty group --groups groups --n-lambda 5"), "objective")
    };
    let expected = fit("1\n1\n2\n2\n3\n3\n3\n3\n");
    assert_ne!(expected, column(&shell.json("fit data --penalty group --n-lambda 5"), "objective"));
    for text in [
        "7\n7.0\n0\n0\n-1\n-1\n-1\n-1",
        "\u{feff}group\r\nleft arm\r\nleft arm\r\nleft leg\r\nleft leg\r\nc\r\nc\r\nc\r\nc\r\n\r\n",
        "\"\",\"x\"\n\"1\",\"a\"\n\"2\",\"a\"\n\"3\",\"b\"\n\"4\",\"b\"\n\"5\",\"c\"\n\"6\",\"c\"\n\"7\",\"c\"\n\"8\",\"c\"\n",
    ] {
        assert_eq!(fit(text), expected, "{text:?}");
    }
    for (text, cause) in [
        ("1\n2\n", "8 features"),
        ("group\n1\n1\n2\n2\n3\n3\n3\n", "a line short"),
        ("a 1\nb 1\nc 2\nd 2\ne 3\nf 3\ng 3\nh 3\n", "two columns"),
        ("1\nNA\n2\n2\n3\n3\n3\n3\n", "missing value"),
    ] {
        shell.write("groups", text);
        shell.fails("fit data --penalty group --groups groups", 1, cause);
    }
    shell.fails("fit data --penalty lasso --groups groups", 2, "unless group-ratio is given");
}

#[test]
fn a_tables_text_column_can_be_one_group() {
    let row = |at: usize| {
        format!(
            "{},{},{}\n",
            at % 5,
            ["r", "g", "b"][at % 3],
            ["p", "q"][usize::from(at.is_multiple_of(3) || at.is_multiple_of(7))]
        )
    };
    let shell =
        Shell::with_data(&format!("size,colour,y\n{}", String::from_iter((0..40).map(row))));
    let found = shell.coefficients("--label y --penalty group --groups columns --lambda 0.1");
    let colours =
        |found: &[(String, f64)]| found.iter().filter(|row| row.0.contains("colour")).count();
    assert_eq!(colours(&found), 3, "{found:?}");
    assert_eq!(colours(&shell.coefficients("--label y --penalty group --lambda 0.1")), 1);
}

#[test]
fn sets_of_labels_are_fitted_predicted_and_assessed() {
    let shell = Shell::with_data(TAGGED);
    let weight = 9f64.ln();
    let expected =
        [("a,(Intercept)", 0.0), ("a,1", weight), ("b,(Intercept)", 0.0), ("b,2", weight)];
    let mut found = shell.coefficients(&format!("{LASSO} --multi-label"));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(
        found.len() == 4
            && found.iter().zip(expected).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() < 1e-4),
        "{found:?}"
    );
    assert_eq!(shell.ok("predict model data"), "a,b\na\nb\n\n");
    shell.write("test", "a 1:1 2:1\na,b 1:1 2:-1\na 1:1 2:-1\n");
    let report = shell.json("assess model test");
    assert_eq!(
        ["micro_f1", "hamming_loss", "macro_f1"].map(|name| (number(&report[name]) * 12.0).round()),
        [9.0, 4.0, 6.0]
    );
    assert!(report["confusion"].is_null() && shell.ok("assess model test").contains("micro-F1"));
    shell.write("table", "0.5,1\n2,-1\n");
    shell.fails("predict model table", 1, "looks like a table");
    shell.fails("fit data", 1, "multi-label");
    shell.fails("fit data --multi-label --class-weights balanced", 2, "--class-weights");
}

#[test]
fn class_weights_go_by_label() {
    let shell = Shell::with_data(&noisy(3));
    shell.write("weights", "1\n4\n0.5\n".repeat(20));
    let objective =
        |weights: &str| column(&shell.json(&format!("fit data {LASSO} {weights}")), "objective")[0];
    assert!(
        (objective("--class-weights 2=0.5,1.0=4") - objective("--weights weights")).abs() < 1e-11
    );
    assert!(
        (objective("--class-weights balanced --weights weights") - objective("")).abs() < 1e-11
    );
    shell.fails("fit data --class-weights 5=2", 1, "names the label \"5\"");
    shell.fails("fit data --class-weights 1=2,1=3", 1, "twice");
    shell.fails("fit data --class-weights 1=0", 2, "must be positive");
}

#[test]
fn a_warm_start_saves_steps_and_may_be_the_output() {
    let shell = Shell::with_data(&noisy(3));
    let steps = |start: &str| {
        column(&shell.json(&format!("fit data --lambda 1e-4 -o model {start}")), "iterations")[0]
    };
    assert!(steps("") > steps("--warm-start model"));
    shell.write("two", noisy(2));
    shell.fails("fit two --warm-start model", 1, "which the data lacks");
}

#[test]
fn cv_compares_settings_and_saves_the_best() {
    let shell = Shell::with_data(&noisy(3));
    let report = shell.json("cv data --penalty lasso,ridge,lq --q 0.5,0.8 --n-lambda 8 -o model");
    let settings = report["settings"].as_array().unwrap();
    let names = Vec::from_iter(settings.iter().map(|each| each["penalty"].as_str().unwrap()));
    assert_eq!(names, ["lasso", "ridge", "lq", "lq"]);
    let best =
        settings.iter().min_by(|a, b| number(&a["mean"]).total_cmp(&number(&b["mean"]))).unwrap();
    assert_eq!(best["chosen"], true);
    assert_eq!(shell.json("assess model data")["nonzeros"], best["nonzeros"]);
    assert!(shell.ok("cv data --alpha 1,0.5 --n-lambda 4").contains("< kept"));
    shell.fails("fit data --penalty lasso,ridge", 2, "cv");
}
