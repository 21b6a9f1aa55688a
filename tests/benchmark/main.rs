//! Measures the server on generated models, and prints a Markdown table. Memory is read from Linux's `/proc`.

mod editor;
mod requests;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use editor::{Editor, median};
use tests::models;

const OWN: &str = env!("CARGO_BIN_EXE_mlir-analyzer");

#[derive(Parser)]
struct Options {
    /// Measures only the models whose name holds this.
    #[arg(default_value = "")]
    only: String,
    /// Another language server to measure in turns with ours, such as mlir-lsp-server-22.
    #[arg(long)]
    peer: Option<String>,
    /// A compiler to measure beside `check`, such as mlir-opt-22.
    #[arg(long)]
    compiler: Option<String>,
    /// Each figure is the best of this many rounds.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

type Model = fn() -> String;
type Figures = Vec<(&'static str, f64)>;
type Scenario = fn(&str, &str) -> Figures;
/// Each with the program to measure beside ours.
type Scenarios<'a> = &'a [(Scenario, Option<&'a str>)];

fn typing(server: &str, text: &str) -> Figures {
    let (mut editor, opening) = Editor::open(server, text);
    let peak = editor.megabytes("VmHWM");
    let (line, column) = models::spare_digit(text);
    let keys = ["5", "4", "6", "4", "7"].map(|digit| editor.edit(line, column..column + 1, digit, digit != "4"));
    let new_lines = [(); 3].map(|()| editor.edit(1, 0..0, "\n", true));
    vec![
        ("open, ms", opening),
        ("peak memory, MB", peak),
        ("key, ms", median(keys)),
        ("new line, ms", median(new_lines)),
    ]
}

fn unclosed_brace(server: &str, text: &str) -> Figures {
    let mut editor = Editor::open(server, text).0;
    let opener = "  scf.execute_region {";
    editor.edit(1, 0..0, "\n", false);
    let times = [(); 3].map(|()| [editor.edit(1, 0..0, opener, true), editor.edit(1, 0..opener.len(), "", false)]);
    vec![("unclosed brace at the top, ms", median(times.map(|[typed, _]| typed)))]
}

fn ripple(server: &str, text: &str) -> Figures {
    let mut editor = Editor::open(server, text).0;
    let column = text.lines().nth(1).unwrap().find('2').unwrap();
    let keys = ["3", "2", "5"].map(|digit| editor.edit(1, column..column + 1, digit, digit != "2"));
    editor.send_edit(1, column..column + 1, "2");
    vec![("key that changes every op, ms", median(keys)), ("hover meanwhile, ms", editor.hover(2, 3))]
}

fn carry(server: &str, text: &str) -> Figures {
    let (mut editor, opening) = Editor::open(server, text);
    let batch = text.find("<2x").unwrap() + 1;
    let carrying = editor.repair(0, batch..batch + 1, "3");
    vec![
        ("open before a carry, ms", opening),
        ("carry of a new batch size, ms", carrying),
        ("peak memory with that, MB", editor.megabytes("VmHWM")),
    ]
}

fn endurance(server: &str, text: &str) -> Figures {
    let mut editor = Editor::open(server, text).0;
    let (line, column) = models::spare_digit(text);
    let mut after_edits = |count: usize| {
        for size in (5..).take(count / 2).map(|size: usize| size.to_string()) {
            editor.edit(line, column..column + 1, &size, true);
            editor.edit(line, column..column + size.len(), "4", false);
        }
        editor.megabytes("VmRSS")
    };
    let mut figures =
        vec![("memory after 100 edits, MB", after_edits(100)), ("after 10,000 more, MB", after_edits(10_000))];
    for (name, count) in [("after closing and opening 5 times, MB", 5), ("after 15 more times, MB", 15)] {
        (0..count).for_each(|_| editor.reopen(text));
        figures.push((name, editor.megabytes("VmRSS")));
    }
    figures
}

fn run(program: &str, arguments: &[&str], text: &str) -> f64 {
    let mut file = tempfile::Builder::new().suffix(".mlir").tempfile().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let start = Instant::now();
    let status =
        Command::new(program).args(arguments).arg(file.path()).stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert!(status.unwrap().success(), "{program} rejects the model");
    1000.0 * start.elapsed().as_secs_f64()
}

fn batch(program: &str, text: &str) -> Figures {
    let arguments = if program == OWN { &["check"] } else { &["--emit-bytecode"] };
    vec![("`check`, beside the compiler, ms", run(program, arguments, text))]
}

fn formatting(program: &str, text: &str) -> Figures {
    vec![("`fmt --check`, ms", run(program, &["fmt", "--check"], text))]
}

fn passes(program: &str, text: &str) -> Figures {
    vec![("`passes`, ms", run(program, &["passes"], text)), ("`check`, ms", run(program, &["check"], text))]
}

fn keep_best(best: &mut Figures, round: Figures) {
    best.iter_mut().zip(&round).for_each(|((_, best), (_, value))| *best = best.min(*value));
    best.extend(round.into_iter().skip(best.len()));
}

fn main() {
    let Options { only, peer, compiler, rounds, .. } = Options::parse();
    let (peer, compiler) = (peer.as_deref(), compiler.as_deref());
    let common: Scenarios<'_> = &[(typing, peer), (batch, compiler), (formatting, None)];
    let thorough =
        [common, &[(unclosed_brace, peer), (carry, None), (requests::each, None), (endurance, None)]].concat();
    let workloads: [(_, Model, Scenarios<'_>); 10] = [
        ("small", || models::flat(10), &[(batch, compiler)]),
        ("flat-10k", || models::flat(10_000), common),
        ("flat-100k", || models::flat(100_000), &thorough),
        ("flat-1M", || models::flat(1_000_000), common),
        ("linalg-100k", || models::linalg(100_000), common),
        ("weights-100MB", || models::with_weights(1000, 100), common),
        ("rippling-100k", || models::rippling(100_000), &[(ripple, None)]),
        ("calls-3k", || models::calls(3000), &[(carry, None)]),
        ("log-10MB", || models::log(10), &[(passes, None)]),
        ("log-100MB", || models::log(100), &[(passes, None)]),
    ];
    println!("| Model | Figure | mlir-analyzer | Peer | Share |\n|---|---|--:|--:|--:|");
    for (model, generate, scenarios) in workloads.into_iter().filter(|(model, ..)| model.contains(&only)) {
        let text = generate();
        for (scenario, other) in scenarios {
            let (mut ours, mut theirs) = (Figures::new(), Figures::new());
            for _ in 0..rounds {
                keep_best(&mut ours, scenario(OWN, &text));
                keep_best(&mut theirs, other.map(|other| scenario(other, &text)).unwrap_or_default());
            }
            for (index, (figure, own)) in ours.into_iter().enumerate() {
                let beside =
                    theirs.get(index).map_or("|".to_owned(), |(_, peer)| format!("{peer:.1} | {:.4}", own / peer));
                println!("| {model} | {figure} | {own:.1} | {beside} |");
            }
        }
    }
}
