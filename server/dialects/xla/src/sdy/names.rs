//! Where the text names the axes of a mesh. It goes by tokens alone, so it serves a half-typed op too.

use reader::Member;

/// The quoted names among the tokens of one statement that are axes of a mesh that it names.
pub fn axes(tokens: &[&str]) -> Vec<Member> {
    let text = |index: usize, back: usize| index.checked_sub(back).map_or("", |at| tokens[at]);
    let op = tokens.iter().map(|token| token.trim_matches('"')).find(|token| token.starts_with("sdy.")).unwrap_or("");
    let mut members = Vec::new();
    // For each open bracket: the symbol that a `<` starts with, and whether a `{` lists axes.
    let mut open = Vec::<(Option<usize>, bool)>::new();
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "<" | "[" | "(" | "{" => open.push((None, *token == "{" && lists_axes(text(index, 2), text(index, 1), op))),
            ">" | "]" | ")" | "}" => drop(open.pop()),
            _ if token.starts_with('@') && (text(index, 1) == "<" || text(index, 2) == "mesh") => {
                open.last_mut().into_iter().for_each(|(symbol, _)| *symbol = Some(index));
            }
            _ if token.starts_with('"') && !open.is_empty() => {
                let (is_listed, is_named) = (matches!(text(index, 1), "{" | "," | "["), text(index, 2) == "name");
                let owner = match open.iter().rev().find_map(|(symbol, _)| *symbol) {
                    _ if op == "sdy.mesh" => {
                        own_name(tokens).filter(|_| is_named || is_listed && is_axis_of_mesh(tokens, index))
                    }
                    Some(symbol) => Some(symbol).filter(|_| is_listed || is_named),
                    None if is_listed && open.last().is_some_and(|(_, lists)| *lists) && !is_in_inline_mesh(tokens) => {
                        (1..tokens.len()).find(|at| tokens[*at].starts_with('@') && tokens[at - 1] == "<")
                    }
                    None => None,
                };
                members.extend(owner.map(|owner| Member {
                    token: index,
                    owner,
                    is_definition: op == "sdy.mesh" && is_listed,
                }));
            }
            _ => {}
        }
    }
    members
}

/// Whether a `{` behind these tokens, in this op, holds axes and no attributes.
fn lists_axes(second_last: &str, last: &str, op: &str) -> bool {
    let is_collective = op.starts_with("sdy.") && op != "sdy.sharding";
    second_last == "manual_axes"
        || matches!(last, "manual_axes" | "axis_ref_list")
        || is_collective && (matches!(last, "[" | "," | "sum" | "max" | "min") || last == op)
}

fn is_in_inline_mesh(tokens: &[&str]) -> bool {
    tokens.windows(2).any(|pair| pair == ["<", "mesh"])
}

/// `"x"=2`, which in a list no other text is.
fn is_axis_of_mesh(tokens: &[&str], index: usize) -> bool {
    let list_start = tokens[..index].iter().rposition(|token| matches!(*token, "[" | "{"));
    list_start.is_some_and(|start| tokens[start] == "[") && tokens.get(index + 1) == Some(&"=")
}

fn own_name(tokens: &[&str]) -> Option<usize> {
    (0..tokens.len()).find(|at| tokens[*at].starts_with('@') || *at >= 2 && tokens[at - 2] == "sym_name")
}
