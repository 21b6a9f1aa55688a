//! Finds the braces that are missing or one too many, by indentation. Only text whose braces do not balance gets here.

use std::sync::Arc;

use crate::{StatementKind, Step, Window};

struct OpenRegion {
    /// Of its op.
    indent: usize,
    is_filled: bool,
}

/// The indent of each statement of a section that starts its line. Labels stand level with the op around them.
fn indents(section: &[Arc<Window>]) -> Vec<Option<usize>> {
    let each = section.iter().flat_map(|window| window.statements.iter().map(move |statement| (window, statement)));
    each.map(|(window, statement)| window.indent(statement).filter(|_| statement.kind != StatementKind::Label))
        .collect()
}

/// For each window of a section that opens `excess` more regions than it closes: its steps, where they need repair.
///
/// Indentation is trusted for no more braces than are amiss.
pub(crate) fn repair(section: &[Arc<Window>], mut excess: isize) -> Vec<Option<Vec<Step>>> {
    let (indents, mut stack) = (indents(section), Vec::<OpenRegion>::new());
    let mut repairs: Vec<Vec<Step>> = Vec::with_capacity(section.len());
    let (mut line_indent, mut count) = (0, 0);
    for window in section {
        let mut steps = Vec::with_capacity(window.statements.len());
        for (index, statement) in window.statements.iter().enumerate() {
            let (is_tail, indent) = (statement.kind == StatementKind::Tail, indents[count]);
            count += 1;
            line_indent = indent.unwrap_or(line_indent);
            let next_indent = indents[count..].iter().take(2).flatten().next().copied();
            while let (Some(indent), Some(open)) = (indent, stack.last()) {
                // In a file without any indentation, ops stand level with the region around them.
                let level_ends_it = !is_tail && (open.indent > 0 || open.is_filled);
                if excess <= 0 || indent > open.indent || (indent == open.indent && !level_ends_it) {
                    break;
                }
                stack.pop();
                excess -= 1;
                // It stays with the op before it, which must see that it is the last of its block.
                repairs.last_mut().filter(|_| index == 0).unwrap_or(&mut steps).push(Step::MissingClose);
            }
            // `} else` before a deeper line has lost the brace behind it.
            let leads_region =
                statement.end - statement.start > 1 && stack.last().is_some_and(|open| open.indent == line_indent);
            let goes_on = |open: &OpenRegion| !statement.opens_region && next_indent > Some(open.indent);
            let is_misplaced = |open: &OpenRegion| excess < 0 && (line_indent != open.indent || goes_on(open));
            if is_tail && stack.last().is_none_or(|open| is_misplaced(open) && !leads_region) {
                excess += isize::from(!statement.opens_region);
                steps.push(Step::StrayClose(index as u32));
                continue;
            }
            if is_tail {
                stack.pop();
            } else if let Some(open) = stack.last_mut() {
                open.is_filled |= line_indent > open.indent;
            }
            let may_open =
                matches!(statement.kind, StatementKind::Head | StatementKind::Tail) && !statement.opens_region;
            let ends_plainly = window.text.is_char_boundary(statement.end as usize - 1);
            let lacks_open = excess < 0 && may_open && ends_plainly && next_indent > Some(line_indent);
            excess += isize::from(lacks_open);
            stack.extend(
                (statement.opens_region || lacks_open).then_some(OpenRegion { indent: line_indent, is_filled: false }),
            );
            steps.push(if lacks_open { Step::MissingOpen(index as u32) } else { Step::Take(index as u32) });
        }
        repairs.push(steps);
    }
    repairs.last_mut().into_iter().for_each(|steps| steps.extend(stack.iter().map(|_| Step::MissingClose)));
    repairs.into_iter().map(|steps| steps.iter().any(|step| !matches!(step, Step::Take(_))).then_some(steps)).collect()
}
