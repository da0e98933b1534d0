use crate::shell::*;

/// The coefficients of a fit to three classes, with this file for the flag.
fn fitted(shell: &Shell, flag: &str, content: &str) -> Vec<(String, f64)> {
    shell.write("list", content);
    shell.coefficients(&format!("--lambda 0.1 {flag} list"))
}

#[test]
fn a_column_is_read_as_other_programs_write_it() {
    let shell = Shell::with_data(IDENTITY);
    for flag in ["--weights", "--penalty-factors"] {
        let plain = fitted(&shell, flag, "1\n2.5\n3\n");
        for content in [
            "weight\n1\n2.5\n3",
            "case weight\r\n\"1\"\r\n\"2.5\"\r\n\"3\"\r\n",
            "\"\",\"x\"\n\"1\",1\n\"2\",2.5\n\"3\",3\n",
            "\"x\"\n\"1\" 1\n\"2\" 2.5\n\"3\" 3\n",
            "\t1\n\t2.5\n\t\t3\n\n",
            "\tweight\n\t1\n\t2.5\n\t3\n",
            "\t0\n0\t1\n1\t2.5\n2\t3\n",
            "x\n1 1\n2 2.5\n3 3\n",
            "x\n4\t1\n7\t2.5\n9\t3\n",
            "x\n1,1\n2,2.5\n3,3\n",
            ",0\n0,1\n1,2.5\n2,3\n",
            "#weights\n#N/A rows are gone\n 1 # one\n\n2.5#two\n3e0;\n\n",
        ] {
            assert_eq!(fitted(&shell, flag, content), plain, "{content:?}");
        }
    }
    shell.write("ids", "\"fold\"\n1\n4294967295\n1.0\n");
    assert_eq!(shell.json("cv data --lambda 1 --fold-ids ids")["folds"], 2);
}

#[test]
fn offsets_are_read_as_a_table_whose_header_may_name_the_classes() {
    let shell = Shell::with_data(IDENTITY);
    let plain = fitted(&shell, "--offsets", "0 1 2\n0 0 0.5\n1 0 0\n");
    for content in [
        "0;1;2\n0;0;0.5\n1;0;0\n;;\n",
        "V1,V2,V3\n0, 1, 2,\n\"0\",\"0\",\"0.5\"\n1,0,0\n",
        "C\ta\tb\n2\t0\t1\n0.5\t0\t0\n0\t1\t0\n",
        "a,b,c,\n0,1,2,\n0,0,0.5,\n1,0,0,\n",
        "0,\t1,\t2\n0 0\t0.5\n\t1,0 0,\n",
        "b a c\nr1 1 0 2\nr2 0 0 0.5\nr3 0 1 0\n",
        "  0   1 2\n  0   0 0.5\n  1   0 0\n",
    ] {
        assert_eq!(fitted(&shell, "--offsets", content), plain, "{content:?}");
    }
    shell.write("data", "1 1:1\n2 2:1\n3 3:1\n");
    let numbered = fitted(&shell, "--offsets", "3,1,2\n2,0,1\n0.5,0,0\n0,1,0\n");
    assert!(numbered.iter().map(|row| row.1).eq(plain.iter().map(|row| row.1)));
}

#[test]
fn many_numbered_rows_are_not_decimals_with_a_comma() {
    let shell = Shell::with_data(&IDENTITY.repeat(4));
    let rows = |row: fn(usize) -> String| String::from_iter((1..=12).map(row));
    let plain = fitted(&shell, "--weights", &rows(|at| format!("{}\n", at % 5)));
    let named = format!("x\n{}", rows(|at| format!("{at},{}\n", at % 5)));
    assert_eq!(fitted(&shell, "--weights", &named), plain);
}

#[test]
fn a_fault_names_the_file_and_the_line() {
    let shell = Shell::with_data(IDENTITY);
    let (weights, offsets, folds) = ("--weights", "--offsets", "--fold-ids");
    let point = "(decimals need a point, not a comma)";
    let too_few = "it has 2 lines of numbers, but the data has 3 examples";
    for (flag, content, cause) in [
        (weights, "1\n\n-2\n1\n", "line 3: \"-2\" is not a finite number from 0 up"),
        (weights, "1\n#N/A\n1\n", "line 2: \"#N/A\" is not a finite number from 0 up"),
        (weights, "NA\n1\n1\n", "line 1: \"NA\" is not a finite number from 0 up"),
        (weights, "NA\n1\n1\n1\n", "line 1: \"NA\" is not a finite number from 0 up"),
        (weights, "#REF!\n1\n1\n1\n", "line 1: \"#REF!\" is not a finite number from 0 up"),
        (weights, "1\t1\n2\t1\n3\t1\n", "line 1: it has 2 values; expected 1"),
        (weights, "w\n1,5\n2,5\n3,5\n", &format!("line 2: it has 2 values; expected 1 {point}")),
        (weights, "1\n1.#INF\n1\n", "line 2: \"1.#INF\" is not a finite number from 0 up"),
        (weights, "1\n1,5\n1\n", &format!("line 2: it has 2 values; expected 1 {point}")),
        (weights, "w\n1,5\n1,5\n1,5\n", &format!("line 2: it has 2 values; expected 1 {point}")),
        (weights, "1\n\"1\n1\n", "line 2: a quote is not closed"),
        (weights, "1\n1\n", too_few),
        (weights, "1\n\n1\n", &format!("line 2 is blank, so {too_few}")),
        (weights, "w\n1\n\"\"\n1\n", &format!("line 3 is blank, so {too_few}")),
        (weights, "\0", "the file is not UTF-8 text"),
        (
            "--penalty-factors",
            "0\n1\n1\n1\n",
            "it has 4 lines of numbers, but the data has 3 features; if the first is a header, \
             remove it",
        ),
        (offsets, "0\n0\n0\n", "line 1: it has 1 value; expected 3"),
        (offsets, "0 0 0\n0 nan 0\n0 0 0\n", "line 2: \"nan\" is not a finite number"),
        (offsets, "0 0 0\n1,,2,3\n0 0 0\n", "line 2: value 2 is empty"),
        (offsets, ",1,2,3\n0,0,0\n0,0,0\n", "line 1: value 1 is empty"),
        (offsets, "0 0 0\n1\t\t2\t3\n0 0 0\n", "line 2: value 2 is empty"),
        (offsets, "0 0 0\n1,2,\n0 0 0\n", "line 2: value 3 is empty"),
        (offsets, "1,5;0;0\n", &format!("line 1: \"1,5\" is not a finite number {point}")),
        (
            offsets,
            "b,a,x\n0,0,0\n0,0,0\n0,0,0\n",
            "line 1: the header names classes, so it must name each once and nothing else",
        ),
        (folds, "1\n2\n2.5\n", "line 3: \"2.5\" is not a whole number from 0 up"),
        (
            folds,
            "1\n5000000001\n1\n",
            "line 2: \"5000000001\" is above the largest fold id, 4294967295; renumber the folds",
        ),
    ] {
        shell.write("list", content);
        shell.refuses(&format!("cv data {flag} list"), &format!("list: {cause}"));
    }
    shell.write("list", "0\n0\n0\n");
    shell.refuses("fit data --weights list", "all weights are 0");
    shell.write("data", "a 1:1\nb 2:1\n");
    shell.write("list", "a\n1\n2\n");
    let message = "list: line 1: the one column must be that of class \"b\"";
    shell.refuses("fit data --offsets list", message);
}
