use crate::shell::*;

#[test]
fn a_fault_in_a_table_names_its_place_and_its_cause() {
    let shell = Shell::with_data("");
    let rows = |row: fn(usize) -> String| {
        format!("a,y\n{}", String::from_iter((0..90).map(|at| row(at) + ",u\n")))
    };
    for (text, cause) in [
        ("", "the file has no examples"),
        ("a,y\n", "the table has a header but no examples"),
        ("y\nu\nv\n", "no column is left for the features"),
        (
            "a,b\n1,y\n2,n\n",
            "it has no column \"y\" for the labels; the header in line 1 has \"a\", \"b\"",
        ),
        (",a,b\n0,1,y\n1,2,n\n", "the header in line 1 has \"a\", \"b\""),
        ("1,2\n3,4\n", "(the first row must name the columns)"),
        ("a b y\n1 2 u\n", "(cells must be separated by commas, tabs or semicolons)"),
        ("u 1:1\nv 1:2\n", "the file is svmlight text"),
        ("PK\u{3}\u{4}\0\0", "the file is not UTF-8 text; save a spreadsheet such as .xlsx as CSV"),
        ("a,a,y\n1,2,u\n", "line 1: columns 1 and 2 are both named \"a\""),
        ("a,,y\n1,,u\n1,2,v\n", "line 3: column 2 has a value, but no name"),
        ("a,b,y\r\n1,2,u\r\n\r\n1,v\r\n", "line 4 has 2 cells, but the header in line 1 has 3"),
        ("a,b,y\n1,2,u\n1,5,2,5,v\n", "line 3 has 5 cells, but the header in line 1 has 3"),
        ("a,y,b\n1,u,2\n2,v,\"3\n3,u,4\n", "line 3: a quote is not closed"),
        (
            "a,y\n1,u\n,v\n",
            "line 3, column \"a\": the cell is empty; fill it in, or remove the row, or leave",
        ),
        ("a,y\rp,u\rNA,v\r", "line 3, column \"a\": \"NA\" marks a missing value"),
        ("a,y\n1,u\n#DIV/0!,v\n", "line 3, column \"a\": \"#DIV/0!\" marks a missing value"),
        ("a,y\n1,u\n1e999,v\n", "line 3, column \"a\": \"1e999\" is not a finite number"),
        ("a,y\n1,u\n2,\n", "line 3, column \"y\": the cell is empty"),
        ("a,y\n1,u\n2,NA\n", "line 3, column \"y\": \"NA\" marks a missing value"),
        ("a,y\n1,\"u\n2,\"v\n", "line 2, column \"y\": \"u\\n2,v\" has a line break"),
        ("a,y\n1,0\n2,1\n3,l\n", "column \"y\": line 4: the label \"l\" is not a finite number"),
        (
            "a,y\n1,u\nn.d.,v\n2,v\n",
            "line 3, column \"a\": \"n.d.\" is not a number, as other cells of the column are; correct it, or leave the column out with --drop a",
        ),
        ("a,y\n?,u\n?,v\n2,v\n", "line 2, column \"a\": \"?\" is not a number"),
        ("a,y\n1,u\n2,v\na,y\n3,v\n", "line 4 repeats the header"),
        ("a,y\n1,iris\n2,Iris.\n", "line 3, column \"y\": \"Iris.\" looks like \"iris\" in line 2"),
        (
            "a,y\né b,u\ne\u{301}\u{a0}b,v\n",
            "line 3, column \"a\": \"e\\u{301}\\u{a0}b\" looks like",
        ),
        ("a,y\nlow,u\nlow,v\n0.7,v\n", "\"low\" is not a number"),
        (
            "a\tb\ty\n1\t\"big\tu\n2\t12\" pipe\tv\n",
            "line 2: a quoted cell runs on over what look like rows",
        ),
        ("a,y\n1,u\n2,v\na,b,c,y\n1,2,3,u\n", "line 4 has 4 cells, but the header in line 1 has 2"),
        ("a,y\n61,1,u\n47,2,v\n", "line 2 has 3 cells, but the header in line 1 has 2"),
        ("a,y\n12%,u\n", "\"12%\" is a number with a unit, a symbol or grouped digits"),
        ("a,y\n\"1,234.5\",u\n", "\"1,234.5\" is a number with a unit"),
        ("a,y\n1.5 cm,u\n", "\"1.5 cm\" is a number with a unit"),
        ("a,y\n2024-01-02,u\n", "\"2024-01-02\" is a date or a time"),
        (
            "a,y\n\"1,234\",u\n5,v\n",
            "line 2, column \"a\": \"1,234\" may have decimals, or a mark between thousands",
        ),
        ("a;y\n5;u\n1.234;v\n", "line 3, column \"a\": \"1.234\" may have decimals"),
        ("a;b;y\n1.234;0,5;u\n", "the numbers have both points and commas"),
        (
            &rows(|at| format!("id{at}")),
            "column \"a\" looks like an identifier: it has 90 different texts in 90 rows, such as \"id0\"; leave the column out with --drop a",
        ),
        (
            &rows(|at| format!("{} kg", at / 2)),
            "column \"a\" looks like dates or numbers with a unit",
        ),
        (
            &rows(|at| if at < 30 { at.to_string() } else { "low".into() }),
            "\"low\" is not a number",
        ),
    ] {
        shell.write("data", text);
        shell.fails("fit data --label y", 1, cause);
    }
    shell.write("data", b"a,y\n1,u\n2,caf\xe9\n");
    shell.refuses("fit data --label y", "data: line 3 is not UTF-8 text; save the file as UTF-8");
}

#[test]
fn flags_that_do_not_suit_the_file_are_errors() {
    let shell = Shell::with_data("a,y\n1,u\n2,v\n");
    shell.fails("fit data", 1, "to read a table, name its column of labels with --label NAME");
    shell.fails("fit data --label y --drop b", 1, "it has no column \"b\" to drop");
    shell.fails("fit data --label y --zero-based", 2, "cannot be used with");
    shell.fails("fit data --drop a", 2, "--drop is for a table, so it needs --label");
    shell.write("pair", PAIR);
    shell.ok("fit pair --lambda 1 -o model");
    shell.fails("predict model data", 1, "the training data had no feature names");
    shell.fails("predict model pair --drop a", 1, "it is svmlight text, so it takes no --label");
}

#[cfg(target_os = "linux")]
#[test]
fn endless_input_is_refused_under_a_memory_cap() {
    let shell = Shell::with_data("");
    for (rest, cause) in [
        ("yes | tr -d '\\n'", "the row has over 32 MiB or 1000000 cells"),
        ("yes , | tr -d '\\n'", "the row has over 32 MiB or 1000000 cells"),
        ("printf '\"'; yes", "(is a quote not closed?)"),
        ("yes ''", "the row has over 32 MiB"),
        ("yes ,", "over 2097152 blank rows in a row"),
        ("seq -f id%.0f,u inf", "it has over 100000 levels"),
        ("seq -f 1,%.0f inf", "there are over 10000 classes"),
        ("yes 1,u", "not enough memory"),
        ("yes 1,u | gzip -1", "not enough memory"),
    ] {
        let header = if rest.contains("gzip") { "echo a,y | gzip" } else { "echo a,y" };
        let setup = format!(
            "rm -f pipe; mkfifo pipe; ({header}; {rest}) >pipe 2>/dev/null & ulimit -v 160000"
        );
        let run = shell.run_after(&setup, "fit pipe --label y --threads 1");
        assert!(run.code == 1 && run.err.contains(cause), "{rest}: {}", run.err);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_too_wide_for_the_memory_is_an_error() {
    let names = String::from_iter((0..900_000).map(|column| format!("x{column},")));
    let shell = Shell::with_data(&format!("{names}y\n{}u\n", "1,".repeat(900_000)));
    let run = shell.run_after("ulimit -v 140000", "fit data --label y --threads 1");
    assert!(run.code == 1 && run.err.contains("not enough memory"), "{}", run.err);
}
