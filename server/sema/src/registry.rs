//! The known dialects: their tables, and the code that goes with them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use ir::{Attr, Type};
use ods::{Dialect, Element, OpDef, TypeDef};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::extensions::{self, Lender};
use crate::{Constraint, Cx, Extensions, Guard, Op, Read, Reader, Value};

/// Checks an op and infers its results. `?` ends it: silently if a fact is unknown, after a finding if a check failed.
pub type Rule = fn(&Op<'_>, &mut Cx<'_>) -> Option<()>;
type Syntax = fn(&mut Reader<'_>) -> Read<()>;
type Directive = fn(&mut Reader<'_>, &[Element]) -> Read<()>;
type RegionHook = fn(&Op<'_>, usize, &mut [Value]) -> Option<Attr>;
type GuardOf = fn(&Op<'_>, usize) -> Guard;
type Stretch = fn(&Op<'_>, &[ir::Size]) -> Option<ir::Sizes>;
type Fault<T> = fn(&T) -> Option<(Constraint, String)>;
pub(crate) type Cast = fn(&Value, &Type) -> Option<String>;
pub(crate) type ReleaseOf = fn(&Op<'_>) -> Option<u32>;

/// A bundled dialect.
#[derive(Clone, Copy)]
pub struct DialectSpec {
    pub name: &'static str,
    /// Dialect files, the one of the default release first. The others hold only the ops that differ from it.
    pub tables: &'static [&'static str],
    pub install: fn(&mut Behaviour),
}

#[derive(Clone, Debug)]
pub struct Form {
    pub def: OpDef,
    pub release: Option<u32>,
}

/// All that is known of the ops of one name.
#[derive(Clone, Debug, Default)]
pub struct OpEntry {
    pub name: SmolStr,
    /// Never empty. The default release first.
    pub forms: Vec<Form>,
    pub rule: Option<Rule>,
    /// Hand-written spellings, tried after the formats.
    pub syntaxes: Vec<Syntax>,
    pub(crate) region_hook: Option<RegionHook>,
    pub(crate) lender: Option<Box<Lender>>,
    pub(crate) guard: Option<GuardOf>,
    pub(crate) stretch: Option<Stretch>,
}

/// A dialect, loaded.
#[derive(Default)]
pub struct DialectEntry {
    pub name: SmolStr,
    pub ops: FxHashMap<SmolStr, OpEntry>,
    pub(crate) types: BTreeMap<SmolStr, TypeDef>,
    pub constraints: Vec<Constraint>,
    pub default_release: Option<u32>,
    /// Its tables are not the project's own.
    pub is_bundled: bool,
    pub(crate) directives: FxHashMap<&'static str, Directive>,
    pub(crate) release_of: Option<ReleaseOf>,
    pub(crate) common_rule: Option<Rule>,
    pub(crate) cast: Option<Cast>,
    pub(crate) attribute_fault: Option<Fault<Attr>>,
    pub(crate) type_fault: Option<Fault<Type>>,
    pub(crate) is_lenient: bool,
}

/// Attaches code to the ops of one dialect, which are named without their prefix.
pub struct Behaviour(DialectEntry);

impl Behaviour {
    /// An op that the tables lack is skipped: a user's table may be of another release.
    fn each(&mut self, names: &[&str], mut change: impl FnMut(&mut OpEntry)) {
        for name in names {
            let entry = self.0.ops.get_mut(&format_smolstr!("{}.{name}", self.0.name));
            debug_assert!(entry.is_some() || !self.0.is_bundled, "{} has no op {name}", self.0.name);
            entry.map(&mut change);
        }
    }

    /// The ops of the tables, without their prefix, whose definition passes `test`.
    pub fn ops_where(&self, test: impl Fn(&OpDef) -> bool) -> Vec<SmolStr> {
        let chosen = self.0.ops.values().filter(|entry| test(&entry.forms[0].def));
        chosen.map(|entry| entry.name[self.0.name.len() + 1..].into()).collect()
    }

    pub fn constraints(&mut self, constraints: &[Constraint]) {
        self.0.constraints.extend(constraints);
    }

    pub fn rule(&mut self, names: &[&str], rule: Rule) {
        self.each(names, |entry| entry.rule = Some(rule));
    }

    /// For ops whose result type alone chooses some sizes: the sizes that the operand needs for a result of these.
    pub fn stretch(&mut self, names: &[&str], operand_sizes: Stretch) {
        self.each(names, |entry| entry.stretch = Some(operand_sizes));
    }

    /// Runs for every op of the dialect, after its own rule.
    pub fn common_rule(&mut self, rule: Rule) {
        self.0.common_rule = Some(rule);
    }

    /// Finds the fault of one of the dialect's attributes, wherever it is written.
    pub fn attribute_fault(&mut self, find: Fault<Attr>) {
        self.0.attribute_fault = Some(find);
    }

    /// Finds the fault of one of the dialect's types, or of a tensor with one of its encodings, wherever it is written.
    pub fn type_fault(&mut self, find: Fault<Type>) {
        self.0.type_fault = Some(find);
    }

    /// Adds a spelling. It reads from behind the op's name.
    pub fn syntax(&mut self, names: &[&str], syntax: Syntax) {
        self.each(names, |entry| entry.syntaxes.push(syntax));
    }

    /// Reads `custom<name>(...)` in the dialect's formats.
    pub fn directive(&mut self, name: &'static str, directive: Directive) {
        self.0.directives.insert(name, directive);
    }

    /// Runs before the ops of each region, with the op's operands resolved. It may add facts to the arguments of the
    /// entry block, and leave a note that rules read with [`Cx::parent`].
    pub fn on_region(&mut self, names: &[&str], hook: RegionHook) {
        self.each(names, |entry| entry.region_hook = Some(hook));
    }

    /// Says when each region runs, given the op with its operands resolved.
    pub fn guard(&mut self, names: &[&str], guard: GuardOf) {
        self.each(names, |entry| entry.guard = Some(guard));
    }

    /// Changes definitions, where TableGen does not say what the dialect's C++ does.
    pub fn amend(&mut self, names: &[&str], change: impl Fn(&mut OpDef)) {
        self.each(names, |entry| entry.forms.iter_mut().for_each(|form| change(&mut form.def)));
    }

    /// Writes the op, without its result's name, that converts a value to a type with another element type.
    /// [`Cx::same_element`] offers it as a fix.
    pub fn cast(&mut self, write: Cast) {
        self.0.cast = Some(write);
    }

    /// Tells from an op's spelling which release wrote it. Other ops follow the majority of their section.
    pub fn release_of(&mut self, classify: ReleaseOf) {
        self.0.release_of = Some(classify);
    }

    /// Text that fits no known spelling is taken for that of another release, unless it is plainly cut short.
    pub fn lenient_syntax(&mut self) {
        self.0.is_lenient = true;
    }
}

impl DialectEntry {
    pub(crate) fn new(tables: impl IntoIterator<Item = Dialect>) -> DialectEntry {
        let mut entry = DialectEntry::default();
        for Dialect { name, release, types, ops, .. } in tables {
            entry.types.extend(types);
            entry.name = name;
            entry.default_release = entry.default_release.or(release);
            for def in ops {
                let op = entry.ops.entry(def.name.clone()).or_default();
                op.name = def.name.clone();
                op.forms.push(Form { def, release });
            }
        }
        entry
    }

    pub fn reads_directive(&self, name: &str) -> bool {
        self.directives.contains_key(name)
    }

    pub(crate) fn installed(self, spec: &DialectSpec) -> DialectEntry {
        let mut behaviour = Behaviour(self);
        (spec.install)(&mut behaviour);
        behaviour.0
    }
}

/// Each dialect is loaded when a file first names it.
#[derive(Clone, Default)]
pub struct Registry {
    dialects: FxHashMap<SmolStr, Known>,
    pinned_releases: Vec<(SmolStr, u32)>,
}

#[derive(Clone)]
enum Known {
    Bundled(DialectSpec, Arc<OnceLock<DialectEntry>>),
    Own(Arc<DialectEntry>),
}

impl Registry {
    pub fn new(specs: &[DialectSpec]) -> Registry {
        let dialects = specs.iter().map(|spec| (spec.name.into(), Known::Bundled(*spec, Arc::default())));
        Registry { dialects: dialects.collect(), pinned_releases: Vec::new() }
    }

    /// It shares the dialects that it leaves as they are.
    pub fn extended(&self, Extensions { dialects, loans, releases }: Extensions) -> Registry {
        let own = dialects.into_iter().map(|table| extensions::load(table, &loans, self));
        let mut registry = Registry { pinned_releases: releases, ..self.clone() };
        registry.dialects.extend(own.map(|entry| (entry.name.clone(), Known::Own(entry.into()))));
        registry
    }

    pub(crate) fn spec(&self, name: &str) -> Option<&DialectSpec> {
        if let Known::Bundled(spec, _) = self.dialects.get(name)? { Some(spec) } else { None }
    }

    pub(crate) fn pinned_release(&self, dialect: &str) -> Option<u32> {
        self.pinned_releases.iter().find(|(name, _)| name == dialect).map(|(_, release)| *release)
    }

    pub fn dialect_names(&self) -> impl Iterator<Item = &str> {
        self.dialects.keys().map(SmolStr::as_str)
    }

    pub fn dialect(&self, name: &str) -> Option<&DialectEntry> {
        let (spec, entry) = match self.dialects.get(name)? {
            Known::Bundled(spec, entry) => (spec, entry),
            Known::Own(entry) => return Some(entry),
        };
        Some(entry.get_or_init(|| {
            let tables = spec.tables.iter().map(|table| Dialect::from_json(table).expect("bundled tables are valid"));
            DialectEntry { is_bundled: true, ..DialectEntry::new(tables) }.installed(spec)
        }))
    }

    /// The dialect of an op's full name.
    pub fn dialect_of(&self, op_name: &str) -> Option<&DialectEntry> {
        self.dialect(&op_name[..op_name.bytes().position(|byte| byte == b'.')?])
    }

    /// A name without a dialect is looked up in the two dialects whose prefix MLIR leaves out.
    pub fn op(&self, name: &str) -> Option<&OpEntry> {
        match name.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.dialect(&name[..dot])?.ops.get(name),
            None => ["func", "builtin"].iter().find_map(|dialect| self.op(&format_smolstr!("{dialect}.{name}"))),
        }
    }
}

impl fmt::Debug for DialectEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.dialect_names()).finish()
    }
}
