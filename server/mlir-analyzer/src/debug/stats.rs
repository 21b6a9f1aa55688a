//! `mlir-analyzer stats`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ide::{Amount, Group, Grouping, Stats, Uncounted};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Format, Opened};
use crate::check::progress;
use crate::snippet::Lines;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// A file, or `-` for standard input.
    file: PathBuf,
    /// Splits the totals.
    #[arg(long, value_enum)]
    by: Option<By>,
    #[command(flatten)]
    sizes: crate::specialize::Sizes,
    /// How to print the figures.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    /// The name of the op.
    Op,
    /// The function that holds the op.
    Function,
    /// The name in the op's location, such as a named scope of JAX.
    Scope,
    /// The source line in the op's location.
    Source,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let Opened { name, mut text, mut file } = super::open(&options.file)?;
    if !options.sizes.is_empty() {
        let Some(specialized) = options.sizes.apply(&name, &text, &mut file)? else { return Ok(ExitCode::FAILURE) };
        text = specialized;
    }
    let grouping = match options.by {
        None | Some(By::Op) => Grouping::Op,
        Some(By::Function) => Grouping::Function,
        Some(By::Scope) => Grouping::Scope,
        Some(By::Source) => Grouping::Source,
    };
    let mut stats = progress::spinning("Counting", |_| file.stats(grouping));
    stats.groups.retain(|_| options.by.is_some());
    let lines = Lines::new(&text);
    let output = match options.format {
        Format::Json => format!("{:#}\n", record(&stats, &lines)),
        Format::Text => listing(&stats, &lines),
    };
    terminal::print(&output).map(|()| ExitCode::SUCCESS)
}

/// A number, an expression, or `null`.
fn value(amount: &Amount) -> Value {
    amount.number().map_or_else(|| json!((!amount.is_unknown()).then(|| amount.to_string())), Value::from)
}

fn record(stats: &Stats, lines: &Lines) -> Value {
    let group =
        |own: &Group| json!({"name": own.name, "macs": value(&own.macs), "weight_bytes": value(&own.weight_bytes)});
    let gap = |Uncounted { op, reason, count, first }: &Uncounted| json!({"op": op, "count": count, "line": lines.place(first).start.line, "reason": reason});
    json!({
        "macs": value(&stats.macs),
        "weight_bytes": value(&stats.weight_bytes),
        "argument_bytes": value(&stats.argument_bytes),
        "peak_live_bytes": value(&stats.peak_live_bytes),
        "groups": stats.groups.iter().map(group).collect_vec(),
        "uncounted": stats.uncounted.iter().map(gap).collect_vec(),
    })
}

fn listing(stats: &Stats, lines: &Lines) -> String {
    let total = |label: &str, amount: &Amount, rounded: String| {
        let rounded = if amount.number() >= Some(1024) { format!(" ({rounded})") } else { String::new() };
        vec![label.to_owned(), format!("{amount}{rounded}")]
    };
    let totals = vec![
        total("MACs", &stats.macs, stats.macs.count()),
        total("Bytes of weights", &stats.weight_bytes, stats.weight_bytes.bytes()),
        total("Bytes of arguments", &stats.argument_bytes, stats.argument_bytes.bytes()),
        total("Peak live bytes", &stats.peak_live_bytes, stats.peak_live_bytes.bytes()),
    ];
    let group = |Group { name, macs, weight_bytes }: &Group| {
        let known = macs.number().zip(stats.macs.number().filter(|all| *all > 0));
        let share = known.map_or_else(String::new, |(own, all)| format!("{:.1}%", 100.0 * own as f64 / all as f64));
        vec![macs.count(), share, weight_bytes.bytes(), name.clone().unwrap_or_else(|| "(none)".to_owned())]
    };
    let gap = |Uncounted { op, reason, count, first }: &Uncounted| {
        vec![count.to_string(), op.clone(), format!("line {}", lines.place(first).start.line), (*reason).to_owned()]
    };
    let mut parts = vec![super::table(totals, &[])];
    if !stats.groups.is_empty() {
        let titles = ["MACs", "Share", "Weights", ""].map(String::from).to_vec();
        parts.push(super::table([titles].into_iter().chain(stats.groups.iter().map(group)).collect(), &[0, 1, 2]));
    }
    if !stats.uncounted.is_empty() {
        parts.push(format!("Not counted:\n{}", super::table(stats.uncounted.iter().map(gap).collect(), &[0])));
    }
    parts.join("\n")
}
