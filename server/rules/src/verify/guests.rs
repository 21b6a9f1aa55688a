//! Lets a dialect check any op that carries its attributes or values with its encodings, or that stands in its ops.

use ir::Attr;
use smallvec::SmallVec;

use super::{Cx, Outcome};
use crate::{DialectEntry, Inferred, Op, Rule, Severity, Surroundings, Value};

/// The dialect of an attribute, by its name.
pub fn dialect_of_attr(attr: &Attr) -> Option<&str> {
    let Attr::Dialect(own) = attr else { return None };
    own.name.split('.').next()
}

/// The hooks of the op's own dialect, and of those whose attributes it carries. Reading these has loaded them.
fn hooks<T>(op: &Op<'_>, around: &dyn Surroundings, hook: fn(&DialectEntry) -> Option<T>) -> SmallVec<[T; 1]> {
    let (mut guests, mut hooks) = (SmallVec::<[&str; 2]>::new(), SmallVec::new());
    for_each_attr(op, |attr| {
        let Some(name) = dialect_of_attr(attr) else { return };
        if !guests.contains(&name) && op.dialect.is_none_or(|own| own.name != name) {
            guests.push(name);
            hooks.extend(around.dialect(name).and_then(hook));
        }
    });
    if let Some(own) = op.dialect.and_then(hook) {
        hooks.push(own);
    }
    hooks
}

/// The op's own attributes, those of its signature, and the encodings of its values.
fn for_each_attr<'o>(op: &'o Op<'_>, mut look: impl FnMut(&'o Attr)) {
    op.attrs.iter().for_each(|attr| look(&attr.value));
    if op.signature_spans.is_some() {
        for own in ["arg_attrs", "res_attrs"].into_iter().filter_map(|name| op.attr(name)?.as_array()).flatten() {
            if let Attr::Dictionary(entries) = own {
                entries.iter().for_each(|(_, value)| look(value));
            }
        }
    }
    op.operands.iter().chain(&op.results).filter_map(|value| value.ty.shaped()?.encoding.as_ref()).for_each(look);
}

fn host_rule(op: &Op<'_>, around: &dyn Surroundings) -> Option<Rule> {
    let (host, _) = Some(around.parent()).filter(|parent| parent.is_host)?.name.split_once('.')?;
    op.entry.and(op.dialect).filter(|own| own.is_bundled && own.name != host)?;
    around.dialect(host)?.host_rule
}

/// Adds to the outcome of an op's own rules. Where those find an error, only notes are added.
pub fn verify_guests(op: &Op<'_>, surroundings: &mut dyn Surroundings, outcome: &mut Outcome) {
    let mut rules = hooks(op, surroundings, |dialect| dialect.guest_rule);
    rules.extend(host_rule(op, surroundings));
    for rule in rules {
        let mut cx = Cx::new(op, surroundings, true);
        rule(op, &mut cx);
        let Outcome { findings, inferred, .. } = cx.outcome;
        if outcome.findings.iter().all(|finding| finding.severity < Severity::Error) {
            outcome.findings.extend(findings);
        }
        for (index, note) in inferred.into_iter().enumerate().filter_map(|(index, own)| Some((index, own.note?))) {
            outcome.inferred.resize_with(op.results.len(), Inferred::default);
            outcome.inferred[index].note.get_or_insert(note);
        }
    }
}

/// Lets the same dialects add facts to the arguments of one of the op's regions.
pub fn guest_arguments(op: &Op<'_>, arguments: &mut [Value], surroundings: &mut dyn Surroundings) {
    for hook in hooks(op, surroundings, |dialect| dialect.guest_arguments) {
        hook(op, arguments, surroundings);
    }
}
