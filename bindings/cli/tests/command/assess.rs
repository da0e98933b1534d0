use crate::shell::*;
use serde_json::json;

#[test]
fn json_has_the_metrics_and_the_sparsity_statistics() {
    let shell = Shell::with_data(IDENTITY);
    shell.ok(&format!("fit data {LASSO} -o model"));
    shell.write("test", "a 1:1\na 2:1\nb 2:1\nc 3:1\n");
    let report = shell.json("assess model test");
    for (name, expected) in [
        ("accuracy", 0.75),
        ("macro_precision", 2.5 / 3.0),
        ("macro_recall", 2.5 / 3.0),
        ("macro_f1", 7.0 / 9.0),
        ("log_loss", -(3.0 * 0.7_f64.ln() + 0.15_f64.ln()) / 4.0),
        ("sparsity", 2.0 / 3.0),
        ("std_class", 0.0),
        ("std_feature", 0.0),
    ] {
        assert!((number(&report[name]) - expected).abs() < 1e-5, "{name}: {}", report[name]);
    }
    assert_eq!(report["confusion"], json!([[1, 1, 0], [0, 1, 0], [0, 0, 1]]));
    let first = json!({
        "class": "a", "support": 2, "precision": 1.0, "recall": 0.5, "f1": 2.0 / 3.0, "features": 1
    });
    assert_eq!(report["per_class"][0], first);
    let table = shell.ok("assess model test");
    assert!(table.contains("\na             2     1.0000  0.5000  0.6667         1\n"), "{table}");
    assert!(table.contains("\n   a  b  c\na  1  1  0\n"), "{table}");
}

#[test]
fn a_label_that_the_model_lacks_counts_as_an_error() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data --lambda 0.1 -o model");
    shell.write("test", "1.0 1:1\n7 1:1\n");
    assert_eq!(shell.json("assess model test")["accuracy"], 0.5);
    assert!(shell.run("assess model test").err.contains("\"7\""));
    shell.fails("assess model test --radius 0", 1, "one of the model's classes");
    shell.write("test", "cat 1:1\n");
    shell.fails("assess model test", 1, "no example has one of the model's classes");
}

#[test]
fn many_classes_get_their_commonest_mistakes_in_place_of_a_matrix() {
    let shell = Shell::with_data(&(1..=20).map(|k| format!("c{k} {k}:1\n")).collect::<String>());
    shell.ok("fit data --lambda 0.01 -o model");
    shell.write("test", "c1 2:1\nc3 4:1\nc3 4:1\nc5 5:1\n");
    let table = shell.ok("assess model test");
    assert!(table.ends_with("c3    c4                2\nc1    c2                1\n"), "{table}");
}

#[test]
fn certified_accuracy_falls_at_each_examples_radius() {
    let shell = Shell::with_data("1 1:1 2:1\n0 1:-1 2:-1\n");
    shell.ok("fit data --penalty ridge --no-intercept --lambda 0.1 -o model");
    shell.write("test", "1 1:1 2:1\n1 1:3 2:3\n");
    for (noise, expected) in [("linf", [1.0, 0.5, 0.0]), ("l2", [1.0, 1.0, 0.5])] {
        let report = shell.json(&format!("assess model test --radius 0.9,1.1,3.1 --noise {noise}"));
        assert_eq!([0, 1, 2].map(|at| number(&report["certified"][at]["accuracy"])), expected);
    }
    assert!(
        shell
            .ok("assess model test --radius 2 --noise per-class")
            .contains("2.0              0.5000")
    );
}

#[test]
fn bounds_need_the_training_set_and_are_marked_when_vacuous() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data --lambda 0.1 -o model");
    assert!(shell.json("assess model data").get("bounds").is_none());
    assert!(shell.ok("assess model data --training").contains("vacuous"));

    shell.write("data", PAIR.repeat(5000));
    let limits = "--training --delta 0.01 --norm-limit 5 --x-limit 1";
    let bounds = &shell.json(&format!("assess model data {limits}"))["bounds"];
    assert_eq!([0, 1, 2].map(|at| &bounds[at]["name"]), ["A", "B", "C"]);
    let expected = 10.0 * (2.0 * 4.0_f64.ln() / 1e4).sqrt() + (100.0_f64.ln() / 2e4).sqrt();
    assert!((number(&bounds[0]["error_rate"]) - expected).abs() < 1e-12);
    assert_eq!(bounds[2]["vacuous"], false);
    shell.ok("fit data --penalty lq --no-intercept --lambda 0.05 -o model");
    assert_eq!(shell.json(&format!("assess model data {limits}"))["bounds"][0]["name"], "Lq");
}
