//! What a project adds to the bundled dialects.

use itertools::Itertools;
use ods::{Arity, Dialect, OpDef, ValueDef};
use smol_str::SmolStr;

use crate::registry::ReleaseOf;
use crate::{DialectEntry, DialectSpec, Form, OpEntry, Registry};

#[derive(Default)]
pub struct Extensions {
    /// One with the name of a bundled dialect takes the place of its tables.
    pub dialects: Vec<Dialect>,
    pub loans: Vec<Loan>,
    /// For a dialect, the release that ops follow unless their spelling says otherwise.
    pub releases: Vec<(SmolStr, u32)>,
}

/// An op of the project's dialects takes the rule of a bundled op.
pub struct Loan {
    pub borrower: SmolStr,
    pub lender: SmolStr,
}

/// The op as which another is checked.
#[derive(Clone, Debug)]
pub(crate) struct Lender {
    pub entry: OpEntry,
    pub release_of: Option<ReleaseOf>,
}

impl Extensions {
    pub fn op(&self, name: &str) -> Option<&OpDef> {
        self.dialects.iter().flat_map(|dialect| &dialect.ops).find(|op| op.name == name)
    }
}

pub(crate) fn load(table: Dialect, loans: &[Loan], bundled: &Registry) -> DialectEntry {
    let mut dialect = match bundled.spec(&table.name) {
        Some(spec) => in_the_place_of(spec, table, bundled),
        None => DialectEntry::new([table]),
    };
    for Loan { borrower, lender } in loans {
        if let Some(entry) = dialect.ops.get_mut(borrower) {
            (entry.rule, entry.lender) = (None, lender_named(lender, bundled));
        }
    }
    dialect
}

fn lender_named(name: &str, bundled: &Registry) -> Option<Box<Lender>> {
    Some(Lender { entry: bundled.op(name)?.clone(), release_of: bundled.dialect_of(name)?.release_of }.into())
}

/// An op that the bundled code knows part by part keeps all of that code. Another borrows its namesake's rule.
fn in_the_place_of(spec: &DialectSpec, table: Dialect, bundled: &Registry) -> DialectEntry {
    let mut familiar = DialectEntry { name: table.name.clone(), types: table.types, ..DialectEntry::default() };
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
            true => strange.push((name.clone(), OpEntry { lender: lender_named(&name, bundled), ..entry })),
            false => drop(familiar.ops.insert(name, entry)),
        }
    }
    let voted = votes.into_iter().counts().into_iter().max_by_key(|&(release, count)| (count, release));
    familiar.default_release =
        voted.map(|(release, _)| release).or_else(|| bundled.dialect(&familiar.name)?.default_release);
    let mut dialect = familiar.installed(spec);
    dialect.ops.extend(strange);
    dialect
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

/// An attribute that `known` requires and `def` does not have.
fn lacking<'d>(def: &OpDef, known: &'d OpDef) -> Option<&'d SmolStr> {
    let required = known.attributes.iter().filter(|attribute| !attribute.optional);
    required.map(|attribute| &attribute.name).find(|name| def.attribute(name).is_none())
}

fn may_be_as_many(a: &[ValueDef], b: &[ValueDef]) -> bool {
    let least = |values: &[ValueDef]| values.iter().filter(|value| value.arity == Arity::One).count();
    let reaches = |values: &[ValueDef], count| {
        values.len() >= count || values.iter().any(|value| matches!(value.arity, Arity::Variadic | Arity::Nested))
    };
    reaches(a, least(b)) && reaches(b, least(a))
}

impl OpEntry {
    /// Why this op's rule could never apply to an op of that definition.
    pub fn objection_to_lending(&self, borrower: &OpDef) -> Option<String> {
        let list = |values: &[ValueDef]| values.iter().map(|value| &value.name).join(", ");
        let parts = |def: &OpDef| format!("({}) -> ({})", list(&def.operands), list(&def.results));
        let fitting = self.forms.iter().map(|form| &form.def).filter(|def| {
            may_be_as_many(&def.operands, &borrower.operands) && may_be_as_many(&def.results, &borrower.results)
        });
        match fitting.map(|def| lacking(borrower, def)).min() {
            Some(lacking) => {
                Some(format!("{} needs the attribute `{}`, which {} lacks", self.name, lacking?, borrower.name))
            }
            None => {
                let own = self.forms.iter().map(|form| parts(&form.def)).unique().join(" or ");
                Some(format!("{} is {own}, but {} is {}", self.name, borrower.name, parts(borrower)))
            }
        }
    }
}
