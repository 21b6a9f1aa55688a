//! Lenses, actions and commands for a compiler's log and for reproducers.

use ide::Direction;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::lsp_types::{self as lsp, CodeActionKind as Kind};

use super::snapshot::Snapshot;
use super::viewer::View;

const SHOW_DIFF: &str = "mlir-analyzer.showPassDiff";
const EXTRACT: &str = "mlir-analyzer.extract";
const FOLLOW_BACK: &str = "mlir-analyzer.followBack";
const FOLLOW_FORWARD: &str = "mlir-analyzer.followForward";
/// The argument of each is a [`Place`].
pub const COMMANDS: [&str; 4] = [SHOW_DIFF, EXTRACT, FOLLOW_BACK, FOLLOW_FORWARD];
pub const FOLLOW_KIND: Kind = Kind::new("source.follow");

/// Enough to show how the operands came to be, in a module that still fits on a screen.
const STEPS_OF_PRODUCERS: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Place {
    #[serde(flatten)]
    pub at: lsp::TextDocumentPositionParams,
    /// How many steps of producers are extracted with the op.
    #[serde(default)]
    depth: usize,
}

fn command(
    title: impl Into<String>,
    name: &str,
    uri: &lsp::Url,
    position: lsp::Position,
    depth: usize,
) -> lsp::Command {
    let at = lsp::TextDocumentPositionParams::new(lsp::TextDocumentIdentifier::new(uri.clone()), position);
    lsp::Command::new(title.into(), name.to_owned(), Some(vec![json!(Place { at, depth })]))
}

/// VS Code would draw `$(name)` as an icon.
fn as_text(title: String) -> String {
    title.replace("$(", "$ (")
}

pub fn lenses(Snapshot { uri, buffer, file, .. }: &Snapshot) -> Vec<lsp::CodeLens> {
    let lens = |range, command| lsp::CodeLens { range, command: Some(command), data: None };
    let label = |title| lsp::Command::new(title, String::new(), None);
    let passes = file.dumps().into_iter().map(|dump| {
        let (range, title) = (buffer.range(&dump.header), as_text(dump.summary()));
        lens(range, if dump.changed { command(title, SHOW_DIFF, uri, range.start, 0) } else { label(title) })
    });
    let costs = file.function_stats().into_iter().map(|(name, title)| lens(buffer.range(&name), label(as_text(title))));
    passes.chain(costs).collect()
}

/// For the op at a place, or the first one on its line.
pub fn actions(snapshot: &Snapshot, position: lsp::Position) -> Vec<(Kind, lsp::Command)> {
    let Snapshot { uri, buffer, file, .. } = snapshot;
    let Some(offset) = file.op_near(buffer.offset(position)) else { return Vec::new() };
    let offer = |kind, title, name, depth| (kind, command(title, name, uri, position, depth));
    let mut offers = vec![
        offer(Kind::REFACTOR_EXTRACT, "Extract the op into a module", EXTRACT, 0),
        offer(Kind::REFACTOR_EXTRACT, "Extract it with its producers", EXTRACT, STEPS_OF_PRODUCERS),
    ];
    if file.is_in_dump(offset) {
        offers.push(offer(FOLLOW_KIND, "Follow the op to the dump before", FOLLOW_BACK, 0));
        offers.push(offer(FOLLOW_KIND, "Follow the op to the dump after", FOLLOW_FORWARD, 0));
    }
    offers
}

/// What one of [`COMMANDS`] has to show.
pub fn run(name: &str, place: &Place, Snapshot { uri, buffer, file, .. }: &Snapshot) -> View {
    let offset = buffer.offset(place.at.position);
    let op = file.op_near(offset).unwrap_or(offset);
    let follow = |direction, failure: &str| match file.follow_op(op, direction) {
        Some(range) => View::Place(lsp::Location::new(uri.clone(), buffer.range(&range))),
        None => View::Notice(failure.to_owned()),
    };
    match name {
        SHOW_DIFF => diff(file, offset).unwrap_or_else(|| View::Notice("There is no dump here.".to_owned())),
        FOLLOW_BACK => follow(Direction::Before, "No earlier dump shows this op."),
        FOLLOW_FORWARD => follow(Direction::After, "No later dump shows this op."),
        _ => file
            .extract(op, place.depth)
            .map_or_else(|cause| View::Notice(format!("Cannot extract: {cause}.")), View::Module),
    }
}

fn diff(file: &ide::File, offset: usize) -> Option<View> {
    let (index, dump) = file.dumps().into_iter().enumerate().rfind(|(_, dump)| dump.header.start <= offset)?;
    let pass = dump.changed_by.unwrap_or(dump.pass);
    Some(View::Diff(format!("Dump {}: {pass}", index + 1), file.dump_diff(index)?))
}
