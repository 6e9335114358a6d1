//! `smile data`. Every download goes to a mirror on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::support::{Ran, Sandbox, data_dir};

/// Runs `smile` online, with a mirror that answers one request with `body`.
fn with_mirror(sandbox: &Sandbox, body: Vec<u8>, args: &[&str]) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut connection = listener.accept().unwrap().0;
        BufReader::new(&connection).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(connection, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        connection.write_all(&body).unwrap();
    });
    let mut command = sandbox.command(args);
    for proxy in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        command.env_remove(proxy).env_remove(proxy.to_lowercase());
    }
    Ran::of(command.env("SMILE_MIRROR", address).env("SMILE_OFFLINE", "0"))
}

/// A table with the shape of Electricity.
fn lookalike() -> String {
    "0.5,1,0.25,0,0,0,0,0,UP\n0.5,2,0.75,0,0,0,0,0,DOWN\n".repeat(45_312 / 2)
}

#[test]
fn the_list_shows_each_stream_and_where_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("streams/insects-abrupt.arff", "");
    let list = ["data", "list", "--data-dir", "streams"];
    let shown = sandbox.smile(&list).succeeds().prints("streams/insects-abrupt.arff");
    shown.prints("905145").prints("to import").prints("doi:10.1007/s10618-020-00698-5");
    let listed = sandbox.smile(&["data", "list", "--json"]).json_lines();
    assert_eq!(listed.iter().filter(|entry| entry["generator"].is_null()).count(), 12);
}

#[test]
fn the_suite_is_listed_and_needs_no_file() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["data", "list"]).succeeds().prints("250000 500000 750000").prints("generated");
    let listed = sandbox.smile(&["data", "list", "--json"]).json_lines();
    assert_eq!(listed.len(), 22);
    assert_eq!(json!([listed[21]["name"], listed[21]["rows"]]), json!(["hyper", 1_000_000]));
    sandbox.smile(&["data", "fetch", "led-a"]).succeeds().prints("needs no download");
    sandbox.smile(&["data", "import", "led-a", "mine.csv"]).exits_with(2).says("is generated");
    sandbox.smile(&["data", "fetch", "agr_g"]).exits_with(2).says("did you mean `agr-g`?");
}

#[test]
fn a_users_file_keeps_a_name_that_a_generator_took_later() {
    let sandbox = Sandbox::new();
    for file in ["rtg", "streams/hyper.csv", "streams/stagger.csv", "streams/sea.csv", "led-a/x"] {
        sandbox.write(file, "x,y\n10,a\n30,b\n");
    }
    let format = |name| {
        let args = ["inspect", name, "--json", "--limit", "9", "--data-dir", "streams"];
        sandbox.smile(&args).succeeds().json()["format"].clone()
    };
    assert_eq!(["rtg", "hyper", "stagger"].map(format), ["csv"; 3]);
    assert_eq!(["sea", "stagger()", "mixed", "led-a"].map(format), ["generator"; 4]);
    let eval = ["eval", "hyper", "-m", "majority", "--json", "--data-dir", "streams"];
    assert_eq!(sandbox.smile(&eval).succeeds().json()["rows"], 2);
    let grid = crate::support::experiment("", &["hyper"], &["majority"]);
    sandbox.run("grid", grid, &["--data-dir", "streams"]).succeeds();
    assert_eq!(sandbox.table("grid/runs.parquet")[0]["rows"], 2);
}

#[test]
fn a_stream_that_cannot_be_had_comes_with_instructions() {
    let sandbox = Sandbox::new();
    let fetch = |name| sandbox.smile(&["data", "fetch", name]).exits_with(2);
    fetch("electricity").says("SMILE_OFFLINE").says("smile data import electricity FILE");
    fetch("insects-out-of-control").says("uspdsrepository");
    fetch("electricty").says("did you mean `electricity`?");
    let quota = b"<html>Too many users have downloaded this file</html>".to_vec();
    with_mirror(&sandbox, quota, &["data", "fetch", "insects-abrupt"]).exits_with(2).says("quota");
    with_mirror(&sandbox, lookalike().into(), &["inspect", "electricity"])
        .exits_with(2)
        .says("checksum");
    assert!(
        sandbox
            .smile(&["data", "list", "--json"])
            .json_lines()
            .iter()
            .all(|entry| entry["file"].is_null())
    );
}

#[test]
fn an_imported_copy_is_found_by_name_and_known_not_to_be_the_pinned_file() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", lookalike());
    sandbox.smile(&["data", "import", "insects-gradual", "mine.csv"]).exits_with(2).says("24150");
    sandbox
        .smile(&["data", "import", "electricity", "mine.csv"])
        .succeeds()
        .prints("not a pinned file");
    sandbox
        .smile(&["inspect", "electricity"])
        .succeeds()
        .prints("45312")
        .says("not the pinned file");
}

#[test]
fn a_file_of_another_shape_is_refused_under_a_catalogue_name_but_not_by_its_path() {
    let sandbox = Sandbox::new();
    let eval = |data: &str| {
        let command = format!("eval {data} -m majority --data-dir streams");
        sandbox.smile(&Vec::from_iter(command.split(' ')))
    };
    let whole = lookalike();
    for wrong in [
        whole[..whole.len() / 2].to_owned(),
        whole.replace("0.5,", ""),
        whole.replacen("UP", "FLAT", 1),
    ] {
        sandbox.write("streams/electricity.csv", wrong);
        for data in ["electricity", "electricity --limit 10"] {
            eval(data).exits_with(2).says("electricity has 45312, 8 and 2").says("give its path");
        }
    }
    eval("streams/electricity.csv --limit 10").succeeds();
    sandbox.write("streams/electricity.csv", &whole);
    eval("electricity --limit 10 --ignore 1 --target 2").succeeds().says("not the pinned file");
    sandbox.write("streams/garden.csv", "x,y\n10,a\n30,b\n");
    eval("garden").succeeds();
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn a_run_fetches_what_is_missing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("grid.toml", crate::support::experiment("", &["insects-gradual"], &["no_change"]));
    let insects = fs::read(data_dir().join("insects-gradual.csv")).unwrap();
    with_mirror(&sandbox, insects, &["run", "grid.toml"]).succeeds().says("fetching");
    assert_eq!(sandbox.table("results/grid/runs.parquet")[0]["rows"], 24_150);
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn the_real_files_are_the_pinned_ones() {
    let sandbox = Sandbox::new();
    let real = |name: &str| data_dir().join(name);
    let insects = fs::read(real("insects-gradual.csv")).unwrap();
    let fetched = with_mirror(&sandbox, insects, &["inspect", "insects-gradual", "--json"]);
    assert_eq!(fetched.succeeds().says("fetching").json()["change_points"], json!([14_028]));
    sandbox.smile(&["data", "fetch", "insects-gradual"]).succeeds().prints("insects-gradual.csv");
    let import =
        |name| sandbox.smile(&["data", "import", "electricity", real(name).to_str().unwrap()]);
    import("electricity-nominal.arff").succeeds().prints("not a pinned file");
    import("electricity.csv").succeeds().prints("it is the pinned file");
}
