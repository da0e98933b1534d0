use crate::shell::*;
use proxfit::{Classes, Dataset, DefaultChoice, LabelKind, Matrix, Model, Options};

fn rows(csv: &str) -> Vec<Vec<f64>> {
    let row = |line: &str| line.split(',').map(|field| field.parse().unwrap()).collect();
    csv.lines().skip(1).map(row).collect()
}

#[test]
fn labels_come_back_as_the_training_file_wrote_them() {
    for [first, second] in
        [["+1", "-1"], ["1000000", "7"], ["é", "b"], ["1.50", "02"], ["C#", "=x"]]
    {
        let shell = Shell::with_data(&format!("{first} 1:1\n{second} 1:-1\n"));
        shell.ok("fit data --lambda 0.1 -o model");
        assert_eq!(shell.ok("predict model -"), format!("{first}\n{second}\n"));
    }
}

#[test]
fn probabilities_and_scores_come_in_class_order_under_a_header() {
    let shell = Shell::with_data("c 3:1\na 1:1\nb 2:1\n");
    shell.ok(&format!("fit data {LASSO} -o model"));
    let csv = shell.ok("predict model data --type probability");
    assert!(csv.starts_with("a,b,c\n") && rows(&csv).len() == 3);
    assert!(
        rows(&csv)[1].iter().zip([0.7, 0.15, 0.15]).all(|(p, q)| (p - q).abs() < 1e-5),
        "{csv}"
    );

    shell.write("data", PAIR);
    shell.ok(&format!("fit data {LASSO} -o model"));
    let scores = rows(&shell.ok("predict model data --type score"));
    assert!(scores[0][0] == 0.0 && (scores[0][1] - 9.0_f64.ln()).abs() < 1e-4);
}

#[test]
fn printed_numbers_read_back_exactly() {
    let shell = Shell::with_data("1 1:1e150 2:3e-7\n0 1:-1e150\n0 2:-1e-7\n");
    let printed = shell.coefficients("--penalty ridge --standardize --lambda 0.1");
    let model = Model::load(shell.path("model")).unwrap();
    let fit = model.default_point();
    let stored = fit.intercepts().iter().copied().chain(fit.weights().map(|entry| entry.2));
    assert!(printed.len() == 3 && printed.iter().map(|row| row.1).eq(stored));
}

#[test]
fn missing_features_are_zero_and_unknown_ones_get_one_note() {
    let shell = Shell::with_data(IDENTITY);
    shell.ok("fit data --lambda 0.1 -o model");
    shell.write("narrow", "? 1:1\n2:1\n");
    shell.write("wide", "? 1:1 9:5\n? 2:1 8:5\n");
    let [narrow, wide] =
        ["narrow", "wide"].map(|name| shell.run(&format!("predict model {name} --type score")));
    assert_eq!((narrow.code, narrow.err.as_str(), &narrow.out), (0, "", &wide.out));
    assert!(wide.err.starts_with("note: ") && wide.err.lines().count() == 1, "{}", wide.err);
}

#[test]
fn the_model_remembers_the_index_base() {
    let shell = Shell::with_data("1 0:1\n0 0:-1\n");
    shell.fails("fit data", 1, "--zero-based");
    assert_eq!(shell.coefficients("--zero-based --lambda 0.1")[1].0, "1,0");
    assert_eq!(shell.ok("predict model data"), "1\n0\n");
    assert_eq!(shell.ok("predict model data --zero-based"), "1\n0\n");
    shell.write("pair", PAIR);
    shell.ok("fit pair --lambda 0.1 -o model");
    shell.fails("predict model data --zero-based", 1, "fitted without --zero-based");
}

#[test]
fn a_lambda_is_found_as_the_table_prints_it_or_its_neighbours_are_named() {
    let shell = Shell::with_data(&noisy(3));
    let table = shell.ok("fit data -o model --n-lambda 6 --lambda-min-ratio 1e-3");
    let rows = table.lines().filter(|line| line.contains("converged"));
    let rows: Vec<Vec<_>> = rows.map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows.len(), 6);
    for row in &rows {
        let weights = shell.ok(&format!("coef model --lambda {}", row[0])).lines().count() - 4;
        assert_eq!(weights.to_string(), row[1]);
    }
    assert_eq!(shell.ok("coef model"), shell.ok(&format!("coef model --lambda {}", rows[5][0])));
    shell.ok("fit data -o model --lambda 1,0.5,0.25");
    shell.fails("predict model data --lambda 0.3", 1, "5e-1 and 2.5e-1");
    shell.fails("coef model --lambda 1se", 1, "from cv");
}

#[test]
fn a_model_with_offsets_needs_them_and_one_without_takes_none() {
    let shell = Shell::with_data(IDENTITY);
    shell.write("zeros", "0 0 0\n0,0,0\n0\t0\t0\n");
    shell.write("towards-c", "0,0,50\n".repeat(3));
    shell.ok("fit data --lambda 0.1 --offsets zeros -o with");
    shell.ok("fit data --lambda 0.1 -o without");
    assert_eq!(shell.ok("predict with data --offsets towards-c"), "c\nc\nc\n");
    shell.write("only-c", "c 1:1\n".repeat(3));
    assert_eq!(shell.json("assess with only-c --offsets towards-c")["accuracy"], 1.0);
    shell.fails("predict with data", 1, "needs --offsets");
    shell.fails("assess without data --offsets zeros", 1, "without offsets");
}

#[test]
fn a_hinge_model_gives_no_probabilities() {
    let shell = Shell::with_data(PAIR);
    shell.ok("fit data --loss hinge --lambda 0.1 -o model");
    assert_eq!(shell.ok("predict model data"), "1\n0\n");
    shell.fails("predict model data --type probability", 1, "hinge");
}

#[test]
fn names_from_other_bindings_stay_text_in_every_format() {
    let names = ["=SUM(A1)", "a,\"b\"", "line\n\x1b[2J\u{9b}\u{202e}", "-1"];
    let classes = Classes::named(&names, LabelKind::Text).unwrap();
    let x = Matrix::row_major(4, 2, &[1.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, -1.0]).unwrap();
    let features = ["@x", "y,z"].map(String::from);
    let data = Dataset::new(x, &[0, 1, 2, 3], &classes).unwrap().with_feature_names(&features);
    let shell = Shell::with_data("-1 1:-1\n");
    proxfit::fit(&data.unwrap(), &Options::new().with_lambdas([0.01]))
        .unwrap()
        .save(shell.path("model"))
        .unwrap();

    let escaped = r"line\n\u{1b}[2J\u{9b}\u{202e}";
    assert_eq!(shell.ok("predict model data"), format!("{escaped}\n"));
    let header = format!("'=SUM(A1),\"a,\"\"b\"\"\",{escaped},-1\n");
    assert!(shell.ok("predict model data --type score").starts_with(&header));
    let csv = shell.ok("coef model");
    assert!(csv.contains("\n'=SUM(A1),'@x,") && csv.contains("\n-1,\"y,z\","), "{csv}");
    assert_eq!(shell.json("assess model data")["per_class"][2]["class"], names[2]);
    for output in [csv, shell.ok("assess model data"), shell.ok("assess model data --json")] {
        assert!(!output.contains(['\x1b', '\u{9b}', '\u{202e}']));
    }
}

#[test]
fn the_end_of_a_default_path_must_be_asked_for() {
    let shell = Shell::with_data(&noisy(3));
    let lambdas = column(&shell.json("fit data --n-lambda 4 -o model"), "lambda");
    let message = "model: no lambda was chosen among its 4, and the last one usually overfits; use \
                   proxfit cv in place of fit, or give --lambda a value or last";
    for command in ["predict model data", "coef model", "assess model data --json"] {
        shell.refuses(command, message);
    }
    assert_eq!(shell.json("assess model data --lambda last")["lambda"], lambdas[3]);
    for flags in ["--lambda 1,0.1", "--n-lambda 4 --lambda-min-ratio 0.1"] {
        let lambdas = column(&shell.json(&format!("fit data {flags} -o model")), "lambda");
        assert_eq!(shell.json("assess model data")["lambda"], *lambdas.last().unwrap());
    }
}

#[test]
fn a_model_is_used_at_the_choice_that_its_file_records() {
    let shell = Shell::with_data(&noisy(3));
    let report = shell.json("cv data --n-lambda 30 -o model");
    assert_ne!(report["lambda_best"], report["lambda_1se"]);
    let mut model = Model::load(shell.path("model")).unwrap();
    model.set_default_choice(DefaultChoice::OneStandardError).unwrap();
    model.save(shell.path("model")).unwrap();
    assert_eq!(shell.json("assess model data")["lambda"], report["lambda_1se"]);
    assert_eq!(shell.json("assess model data --lambda best")["lambda"], report["lambda_best"]);
}

#[test]
fn a_header_sets_the_index_base_of_the_model_and_of_its_other_files() {
    let rows = "1 1:1\n0 2:1\n";
    let shell = Shell::with_data(&format!("# Column indices are zero-based\n{rows}"));
    shell.write("bare", rows);
    let report = shell.json(&format!("cv data --validation bare --measure error {LASSO} -o zero"));
    assert_eq!((&report["features"], column(&report, "mean")), (&3.into(), vec![0.0]));
    assert_eq!(shell.ok("predict zero bare"), "1\n0\n");
    shell.ok("fit bare --lambda 0.1 -o one");
    let start = "data: line 1: the file says that its indices start at 0, but the";
    let remedy = "write the file as the model's training data was";
    for command in ["predict one data", "assess one data"] {
        shell.refuses(command, &format!("{start} model's start at 1; {remedy}"));
    }
    let message = format!("{start} training data's start at 1; write both files in one way");
    shell.refuses("cv bare --validation data", &message);
}
