//! Makes a function hold only some of its ops: what they lack becomes its arguments, and what they leave its results.

use std::collections::hash_map::Entry;

use analysis::{NodeId, Token, Tree};
use ir::Attr;
use itertools::Itertools;
use rules::{OpState, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::operands::{certain_type, spelt_type, uses, value_key};
use super::trimming::closer;

/// The function that any compiler reads.
const PLAIN_FUNCTION: &str = "func.func";
const PLAIN_RETURN: &str = "return";

/// Only a check tells which of these a dialect's function admits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Own,
    OwnWithoutResults,
    Plain,
}

impl Wrapper {
    pub const ALL: [Wrapper; 3] = [Wrapper::Own, Wrapper::OwnWithoutResults, Wrapper::Plain];
}

/// What stands around the arguments and the results.
struct Frame {
    lead: String,
    attributes: String,
    terminator: String,
}

/// `kept` are in the order of the text, and none is in another. `None` where a type that it takes is not known.
pub fn rewrap(draft: &mut Draft<'_>, function: NodeId, kept: &[NodeId], wrapper: Wrapper) -> Option<()> {
    let tree = draft.tree;
    let Frame { lead, attributes, terminator } = frame(draft, function, wrapper)?;
    let arguments = arguments(draft, function, kept)?.join(", ");
    let ends_itself =
        kept.last().is_some_and(|last| tree.nodes[*last].parent == Some(function) && tree.ends_block(*last));
    let (types, end) = if ends_itself {
        let (_, results) = tree.nodes[function].op.signature()?;
        (results.iter().map(|result| spelt_type(tree, result)).collect::<Option<_>>()?, "}".to_owned())
    } else {
        let results = if wrapper == Wrapper::OwnWithoutResults { Vec::new() } else { results(tree, function, kept) };
        let (names, types): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let passed =
            if names.is_empty() { String::new() } else { format!(" {} : {}", names.join(", "), types.join(", ")) };
        (types, format!("  {terminator}{passed}\n}}"))
    };
    let results = match types.as_slice() {
        [] => String::new(),
        [only] if !only.starts_with('(') => format!(" -> {only}"),
        several => format!(" -> ({})", several.join(", ")),
    };
    draft.hide(function);
    draft.show_frames(function);
    kept.iter().for_each(|node| draft.show(*node));
    let (statements, declarations) = (&tree.nodes[function].statements, missing_callees(tree, kept));
    draft.replace(statements.start, format!("{declarations}{lead}({arguments}){results}{attributes} {{"));
    draft.replace(statements.end - 1, end);
    Some(())
}

fn frame(draft: &Draft<'_>, function: NodeId, wrapper: Wrapper) -> Option<Frame> {
    let tree = draft.tree;
    let (head, index) = (tree.head(function), tree.nodes[function].statements.start);
    if wrapper == Wrapper::Plain {
        let is_word = |name: &&str| name.bytes().all(syntax::is_word_byte) && !name.starts_with(char::is_numeric);
        let name = tree.nodes[function].symbol.filter(is_word).unwrap_or("extracted");
        let lead = format!("{PLAIN_FUNCTION} @{name}");
        return Some(Frame { lead, attributes: String::new(), terminator: PLAIN_RETURN.to_owned() });
    }
    let tokens = head.tokens();
    let name = tokens.iter().position(|token| token.is_name('@') && token.bracket.is_none())?;
    tokens.get(name + 1).filter(|next| next.text == "(")?;
    // A compiler throws away a private function that nothing calls.
    let lead = tokens[..=name].iter().map(|token| token.text).filter(|word| *word != "private").join(" ");
    let keyword = tokens.iter().position(|token| token.text == "attributes" && token.bracket.is_none());
    let attributes =
        keyword.and_then(|keyword| Some(tokens[keyword].span.to(tokens[closer(&tokens, keyword + 1)?].span)));
    let is_exit = |node: &NodeId| tree.ends_block(*node) && tree.nodes[*node].op.successors.is_empty();
    let exit = tree.children(Some(function)).filter(is_exit).last()?;
    Some(Frame {
        lead,
        attributes: attributes.map_or_else(String::new, |span| format!(" {}", draft.text(index, span))),
        terminator: tree.head(exit).op_name().text.to_owned(),
    })
}

/// Declares each value from outside, under another name where its own will not do.
fn arguments(draft: &mut Draft<'_>, function: NodeId, kept: &[NodeId]) -> Option<Vec<String>> {
    let tree = draft.tree;
    let is_inside = |name: Span| {
        let statement = tree.statement_of(name).unwrap_or(0);
        let before = &kept[..kept.partition_point(|node| tree.nodes[*node].statements.start <= statement)];
        before.last().is_some_and(|node| tree.nodes[*node].statements.contains(&statement))
    };
    let ops = kept.iter().flat_map(|node| &tree.nodes[tree.subtree(*node)]).map(|node| &node.op);
    let defined = ops.flat_map(|op| op.results.iter().chain(op.regions.iter().flat_map(|region| &region.args)));
    let mut taken: FxHashSet<String> = defined.map(|value| value.name.to_string()).collect();
    let (head, written) = (tree.nodes[function].statements.start, written_arguments(&tree.head(function).tokens()));
    let (mut names, mut declarations) = (FxHashMap::default(), Vec::new());
    for (user, operand) in kept.iter().flat_map(|node| uses(tree, *node)) {
        let Some(key) = value_key(operand).filter(|(name, _)| !is_inside(*name)) else { continue };
        if let Entry::Vacant(place) = names.entry(key) {
            let name = free_name(operand, &mut taken);
            let written = written.get(&key.0).map(|span| draft.text(head, *span));
            declarations.push(format!("{name}: {}", written.or_else(|| certain_type(tree, user, operand))?));
            place.insert(name);
        }
        draft.edit(operand.span, names[&key].clone());
    }
    Some(declarations)
}

fn free_name(operand: &Value, taken: &mut FxHashSet<String>) -> String {
    let stem = &operand.name[1..];
    // A name that starts with a digit has nothing but digits.
    let lead = if stem.starts_with(char::is_numeric) { "%v" } else { "%" };
    let others = (operand.number.unwrap_or(0)..).map(|number| format!("{lead}{stem}_{number}"));
    let own = operand.number.is_none().then(|| operand.name.to_string());
    own.into_iter().chain(others).find(|name| taken.insert(name.clone())).expect("the names never end")
}

/// For each `%name:` of a signature: its type, with the attributes and the location behind that.
fn written_arguments(tokens: &[Token<'_>]) -> FxHashMap<Span, Span> {
    let argument = |(index, name): (usize, &Token<'_>)| {
        tokens.get(index + 1).filter(|colon| name.is_name('%') && colon.text == ":")?;
        let is_within =
            |token: &&Token<'_>| token.bracket > name.bracket || token.bracket == name.bracket && token.text != ",";
        let last = tokens[index + 2..].iter().take_while(is_within).last()?;
        name.bracket.map(|_| (name.span, tokens[index + 2].span.to(last.span)))
    };
    tokens.iter().enumerate().filter_map(argument).collect()
}

/// The name and the type of each result that no kept op uses, so that no pass takes its op for dead.
fn results(tree: &Tree<'_>, function: NodeId, kept: &[NodeId]) -> Vec<(String, String)> {
    let used: FxHashSet<_> =
        kept.iter().flat_map(|node| uses(tree, *node)).map(|(_, value)| value_key(value)).collect();
    let first_uses = std::cell::LazyCell::new(|| {
        uses(tree, function).map(|found| (value_key(found.1), found)).collect::<FxHashMap<_, _>>()
    });
    let ops = kept.iter().map(|node| &tree.nodes[*node].op);
    let results = ops.flat_map(|op| op.results.iter().map(move |result| (op, result)));
    let unused = results.filter(|(_, result)| !result.name.is_empty() && !used.contains(&value_key(result)));
    let typed = unused.filter_map(|(op, result)| {
        let ty = match op.state {
            OpState::Read => spelt_type(tree, result),
            _ => first_uses.get(&value_key(result)).and_then(|(user, value)| certain_type(tree, *user, value)),
        };
        Some((result.to_string(), ty?))
    });
    typed.collect()
}

/// The dump of one function lacks those that it calls.
fn missing_callees(tree: &Tree<'_>, kept: &[NodeId]) -> String {
    let declaration = |node: NodeId| {
        let op = &tree.nodes[node].op;
        let Attr::SymbolRef(path) = op.attr("callee")? else { return None };
        let name = path.first().filter(|name| tree.symbol(Some(node), name).is_none())?;
        let [inputs, results] = [&op.operands, &op.results].map(|values| values.iter().map(|own| &own.ty).join(", "));
        Some(format!("{PLAIN_FUNCTION} private @\"{name}\"({inputs}) -> ({results})\n"))
    };
    let calls = kept.iter().flat_map(|node| tree.subtree(*node)).filter(|_| tree.section[0].starts_dump);
    calls.filter_map(declaration).unique().collect()
}
