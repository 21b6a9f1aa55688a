//! What a project adds to the bundled dialects.

use std::sync::Arc;

use itertools::Itertools;
use ods::{Dialect, OpDef, ValueDef};
use smol_str::SmolStr;

use super::DialectSyntax;
use crate::{DialectSpec, LoadedDialect, Registry};
use rules::{DescribedRules, DialectEntry, Form, Loan, OpEntry, ReusedRule, lacking};

#[derive(Default)]
pub struct Extensions {
    /// One with the name of a bundled dialect takes the place of its tables.
    pub dialects: Vec<Dialect>,
    pub reuses: Vec<RuleReuse>,
    /// For a dialect, the release that ops follow unless their spelling says otherwise.
    pub releases: Vec<(SmolStr, u32)>,
    pub described: Option<Arc<dyn DescribedRules>>,
    /// Types whose bodies start with sizes and an element type.
    pub shaped_types: Vec<SmolStr>,
}

/// An op of the project's dialects takes the rule of a bundled op.
pub struct RuleReuse {
    pub reuser: SmolStr,
    pub original: SmolStr,
    pub loan: Loan,
}

impl Extensions {
    pub fn op(&self, name: &str) -> Option<&OpDef> {
        self.dialects.iter().flat_map(|dialect| &dialect.ops).find(|op| op.name == name)
    }
}

pub(crate) fn load(table: Dialect, reuses: &[RuleReuse], bundled: &Registry) -> LoadedDialect {
    let is_stale = table.is_stale;
    let mut dialect = match bundled.spec(&table.name) {
        Some(spec) => in_the_place_of(spec, table, bundled),
        None => LoadedDialect::new([table]),
    };
    dialect.entry.is_stale = is_stale;
    for RuleReuse { reuser, original, loan } in reuses {
        if let Some(entry) = dialect.entry.ops.get_mut(reuser) {
            (entry.rule, entry.original) = (None, reused_rule(original, loan.clone(), bundled));
        }
    }
    dialect
}

fn reused_rule(name: &str, loan: Loan, bundled: &Registry) -> Option<Box<ReusedRule>> {
    Some(ReusedRule { entry: bundled.op(name)?.clone(), release_of: bundled.dialect_of(name)?.release_of, loan }.into())
}

/// An op that the bundled code knows part by part keeps all of that code. Another borrows its namesake's rule.
fn in_the_place_of(spec: &DialectSpec, table: Dialect, bundled: &Registry) -> LoadedDialect {
    let mut familiar = DialectEntry { name: table.name.clone(), ..DialectEntry::default() };
    let (mut strange, mut votes) = (Vec::new(), Vec::new());
    for def in table.ops {
        let forms = bundled.op(&def.name).map_or(&[][..], |entry| &entry.forms);
        let twins = forms.iter().filter(|form| has_parts_of(&def, &form.def)).collect_vec();
        if let ([twin], [_, _, ..]) = (twins.as_slice(), forms) {
            votes.extend(twin.release);
        }
        let (name, release) = (def.name.clone(), twins.first().and_then(|twin| twin.release));
        let entry = OpEntry { name: name.clone(), forms: vec![Form { def, release }], ..OpEntry::default() };
        match twins.is_empty() {
            true => strange
                .push((name.clone(), OpEntry { original: reused_rule(&name, Loan::default(), bundled), ..entry })),
            false => drop(familiar.ops.insert(name, entry)),
        }
    }
    let voted = votes.into_iter().counts().into_iter().max_by_key(|&(release, count)| (count, release));
    familiar.default_release =
        voted.map(|(release, _)| release).or_else(|| bundled.dialect(&familiar.name)?.default_release);
    let mut dialect =
        LoadedDialect { entry: familiar, syntax: DialectSyntax::new(table.types, table.attributes) }.installed(spec);
    dialect.entry.ops.extend(strange);
    if let Some(base) = bundled.dialect(spec.name).filter(|base| base.is_extensible) {
        fill_gaps(&mut dialect, base);
    }
    dialect
}

/// Adds the ops, types and attributes that only `base` has.
fn fill_gaps(dialect: &mut LoadedDialect, base: &LoadedDialect) {
    let LoadedDialect { entry, syntax } = dialect;
    for (name, op) in &base.ops {
        if entry.ops.contains_key(name) {
            continue;
        }
        entry.ops.insert(name.clone(), op.clone());
        syntax.op_syntaxes.insert(name.clone(), base.syntax.spellings_of(name).to_vec());
    }
    for (own, known) in [(&mut syntax.types, &base.syntax.types), (&mut syntax.attributes, &base.syntax.attributes)] {
        *own = known.clone().into_iter().chain(std::mem::take(own)).collect();
    }
}

fn has_parts_of(def: &OpDef, known: &OpDef) -> bool {
    let are_alike = |own: &[ValueDef], known: &[ValueDef]| {
        own.iter().map(|value| (&value.name, value.arity)).eq(known.iter().map(|value| (&value.name, value.arity)))
    };
    are_alike(&def.operands, &known.operands)
        && are_alike(&def.results, &known.results)
        && def.regions.len() == known.regions.len()
        && lacking(def, known).is_none()
}
