//! The steps that make tensors smaller.

use std::ops::Range;

use analysis::{Analysis, Stmt};
use itertools::Itertools;
use rules::Span;
use syntax::StatementKind;

use super::{Plan, Subject};

/// The whole numbers of a text: those of lists, and the sizes in `2x3xf32`.
fn numbers(text: &str) -> impl Iterator<Item = (Range<usize>, u64)> {
    let bytes = text.as_bytes();
    let starts = (1..bytes.len()).filter(move |&at| {
        let follows_size = at > 1 && bytes[at - 1] == b'x' && matches!(bytes[at - 2], b'0'..=b'9' | b'?');
        bytes[at].is_ascii_digit() && (follows_size || b"<[(, ".contains(&bytes[at - 1]))
    });
    starts.filter_map(move |start| {
        let end = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (bytes.get(end) != Some(&b'.')).then_some((start..end, text[start..end].parse().ok()?))
    })
}

pub(super) fn sum(analysis: &Analysis) -> u128 {
    let windows = analysis.document().windows().iter();
    windows.flat_map(|window| numbers(&window.text)).map(|(_, number)| u128::from(number)).sum()
}

fn numbers_in(statement: Stmt<'_>) -> impl Iterator<Item = (Span, u64)> {
    let start = statement.start as usize;
    let placed =
        move |(at, number): (Range<usize>, u64)| (statement.window.span(start + at.start..start + at.end), number);
    numbers(statement.text()).map(placed)
}

/// Smaller sizes to try, the boldest first.
fn smaller(size: u64) -> impl Iterator<Item = u64> {
    [1, 2, size / 8, size / 2].into_iter().filter(move |new| (1..size).contains(new)).unique()
}

/// A size changes wherever it is written, in attributes too.
pub(super) fn everywhere<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let ops = tree.nodes.iter().map(|node| &node.op);
    let values = ops.flat_map(|op| op.operands.iter().chain(&op.results));
    let sizes = values.filter_map(|value| value.ty.sizes()).flatten().flatten().map(|size| *size as u64);
    let statements = tree.statements.iter().filter(|statement| statement.kind != StatementKind::Metadata);
    let written = statements.flat_map(|statement| numbers_in(*statement)).map(|(span, number)| (number, span));
    let written = written.into_group_map();
    Plan::new(sizes.filter(|size| *size > 1).unique().sorted().rev().collect(), move |part| {
        // Small numbers are axes and strides too, so only a size alone is changed to another than 1.
        let targets = smaller(part[0]).take(if part.len() == 1 { usize::MAX } else { 1 });
        let with = |new: u64| {
            let mut draft = subject.draft();
            part.iter()
                .filter_map(|size| written.get(size))
                .flatten()
                .for_each(|span| draft.edit(*span, new.to_string()));
            draft.print()
        };
        targets.map(with).collect_vec()
    })
}

/// An axis of an argument changes, and the types that follow from it do too.
pub(super) fn of_arguments<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let functions = (0..tree.nodes.len()).filter(|node| tree.is_function(*node));
    let arguments = functions.filter_map(|node| tree.nodes[node].op.regions.first()).flat_map(|body| &body.args);
    let axes = arguments.flat_map(|argument| {
        let sizes = argument.ty.sizes().unwrap_or_default().iter().enumerate();
        sizes.filter_map(move |(axis, size)| Some((argument, axis, size.filter(|size| *size > 1)?)))
    });
    Plan::new(axes.collect(), move |part| {
        let (argument, axis, size) = part[0];
        let with = |new: u64| {
            let mut sizes = ir::Sizes::from(argument.ty.sizes()?);
            sizes[axis] = Some(new as i64);
            let retype = (argument.type_span?, argument.ty.with_sizes(Some(sizes)));
            let carried = crate::carry(tree.analysis, &[retype], &[], crate::Reach::Types, &|| true)?;
            let mut draft = subject.draft();
            carried.retypes.iter().for_each(|(span, ty)| draft.edit(*span, ty.to_string()));
            carried.conflicts.is_empty().then(|| draft.print())
        };
        smaller(size as u64).filter_map(with).collect_vec()
    })
    .singly()
}
