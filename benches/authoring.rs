//! How long an author waits: for diagnostics after an edit, and for a large Syntrax track.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const SAMPLES: usize = 21;

/// Five lines of each language, in which `#` stands for a number that differs each time.
const SCRIPTS: [(&str, [&str; 3]); 4] = [
    (
        "relay",
        [
            "",
            "func f#(a, b) {\n let c = a * # + b\n if c > 9 { print(\"big \\(c)\") }\n return [c, a].count\n}\n",
            "",
        ],
    ),
    (
        "gs",
        [
            "class A isclass GameObject {",
            "int F#(int a, int b) {\n int c = a * # + b;\n if (c > 9) Interface.Print(\"big \" + c);\n return c;\n}\n",
            "};\n",
        ],
    ),
    (
        "rail",
        [
            "",
            "INT a# = #\nIF a# > 9 AND block[\"B\"].occupied THEN\n LOG \"big \" + a#\n a# = a# * 2\nEND\n",
            "",
        ],
    ),
    ("syntrax", ["", "[\n rpush l90 sigright\n s x 20 ref @a# rpop\n s x 3\n] x 5\n", ""]),
];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    for (extension, [head, piece, tail]) in SCRIPTS {
        let body: String = (0..1000).map(|n| piece.replace('#', &n.to_string())).collect();
        let path = folder.path().join("edited").with_extension(extension);
        let time = diagnose(&path, &[head, &body, tail].concat());
        println!("diagnostics after an edit to 5,000 lines of .{extension}: {time:.1?}");
    }
    for count in [5000, 50_000] {
        println!("a stacker of {count} lanes, as text: {:.1?}", lay_stacker(folder.path(), count));
    }
}

fn railyard() -> Command {
    Command::new(env!("CARGO_BIN_EXE_railyard"))
}

fn median(mut work: impl FnMut(usize)) -> Duration {
    let time = |sample| {
        let start = Instant::now();
        work(sample);
        start.elapsed()
    };
    let mut times: Vec<_> = (0..SAMPLES).map(time).collect();
    times.sort();
    times[SAMPLES / 2]
}

/// From sending the whole text, with a new mistake at its end, to having read the answer.
fn diagnose(path: &Path, text: &str) -> Duration {
    let mut server =
        railyard().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send = |message: Message| message.write(&mut input).unwrap();
    let mut receive = || Message::read(&mut output).unwrap().unwrap();
    let news = |method: &str, params: Value| Notification::new(method.to_owned(), params).into();

    send(Request::new(1.into(), "initialize".to_owned(), json!({"capabilities": {}})).into());
    receive();
    send(news("initialized", json!({})));
    let uri = format!("file://{}", path.display());
    let document = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
    send(news("textDocument/didOpen", json!({"textDocument": document})));
    receive();
    let time = median(|sample| {
        let document = json!({"uri": uri, "version": sample + 1});
        let changes = json!([{"text": format!("{text}oops{sample}")}]);
        send(news(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        ));
        let Message::Notification(answer) = receive() else { panic!("expected diagnostics") };
        assert_ne!(answer.params["diagnostics"], json!([]));
    });
    server.kill().unwrap();
    server.wait().unwrap();
    time
}

/// The whole process, with its output going to a file.
fn lay_stacker(folder: &Path, count: usize) -> Duration {
    let script = folder.join("stacker.syntrax");
    fs::write(&script, format!("[ rpush l90 sigright s x 20 rpop s x 3 ] x {count}")).unwrap();
    median(|_| {
        let output = File::create(folder.join("track.txt")).unwrap();
        let mut run = railyard();
        assert!(
            run.arg("run")
                .arg(&script)
                .stdout(output)
                .stderr(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    })
}
