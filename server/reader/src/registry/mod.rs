//! The known dialects: their tables, and the code that goes with them.

mod behaviour;
mod extensions;
mod guests;
mod misspelt;
mod opaque_types;
mod refits;
mod syntax;

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ods::Dialect;
use rules::{DescribedRule, DescribedRules, DialectEntry, Form, OpEntry};
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

pub use behaviour::Behaviour;
pub use extensions::{Extensions, RuleReuse};
pub use syntax::{DialectSyntax, Fields, Member, Members, Syntax};

/// A bundled dialect.
#[derive(Clone, Copy)]
pub struct DialectSpec {
    pub name: &'static str,
    /// Dialect files, the one of the default release first. The others hold only the ops that differ from it.
    pub tables: &'static [&'static str],
    pub install: fn(&mut Behaviour),
}

pub struct LoadedDialect {
    pub entry: DialectEntry,
    pub syntax: DialectSyntax,
}

impl Deref for LoadedDialect {
    type Target = DialectEntry;
    fn deref(&self) -> &DialectEntry {
        &self.entry
    }
}

impl LoadedDialect {
    fn new(tables: impl IntoIterator<Item = Dialect>) -> LoadedDialect {
        let (mut entry, mut syntax) = (DialectEntry::default(), DialectSyntax::default());
        for Dialect { name, release, types, attributes, ops, .. } in tables {
            for (known, more) in [(&mut syntax.types, types), (&mut syntax.attributes, attributes)] {
                // The first table counts.
                *known = more.into_iter().chain(std::mem::take(known)).collect();
            }
            entry.name = name;
            entry.default_release = entry.default_release.or(release);
            for def in ops {
                let op = entry.ops.entry(def.name.clone()).or_default();
                op.name = def.name.clone();
                op.forms.push(Form { def, release });
            }
        }
        LoadedDialect { entry, syntax }
    }

    fn bundled(spec: &DialectSpec) -> LoadedDialect {
        let tables = spec.tables.iter().map(|table| Dialect::from_json(table).expect("bundled tables are valid"));
        let mut dialect = LoadedDialect::new(tables);
        dialect.entry.is_bundled = true;
        dialect.installed(spec)
    }

    fn installed(self, spec: &DialectSpec) -> LoadedDialect {
        let mut behaviour = Behaviour(self.entry, self.syntax);
        (spec.install)(&mut behaviour);
        LoadedDialect { entry: behaviour.0, syntax: behaviour.1 }
    }
}

fn new_identity() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

/// Each dialect is loaded when a file first names it.
#[derive(Clone, Default)]
pub struct Registry {
    dialects: FxHashMap<SmolStr, Known>,
    pinned_releases: Vec<(SmolStr, u32)>,
    described: Option<Arc<dyn DescribedRules>>,
    pub(crate) shaped_types: Vec<SmolStr>,
    /// Two registries with the same one read each type alike.
    pub(crate) identity: u64,
}

#[derive(Clone)]
enum Known {
    Bundled(DialectSpec, Arc<OnceLock<LoadedDialect>>),
    Own(Arc<LoadedDialect>),
}

impl Registry {
    pub fn new(specs: &[DialectSpec]) -> Registry {
        let dialects = specs.iter().map(|spec| (spec.name.into(), Known::Bundled(*spec, Arc::default())));
        Registry { dialects: dialects.collect(), identity: new_identity(), ..Registry::default() }
    }

    /// It shares the dialects that it leaves as they are.
    pub fn extended(&self, extensions: Extensions) -> Registry {
        let Extensions { dialects, reuses, releases: pinned_releases, described, shaped_types } = extensions;
        let own = dialects.into_iter().map(|table| extensions::load(table, &reuses, self));
        let mut registry =
            Registry { pinned_releases, described, shaped_types, identity: new_identity(), ..self.clone() };
        registry.dialects.extend(own.map(|entry| (entry.name.clone(), Known::Own(entry.into()))));
        registry
    }

    pub(crate) fn spec(&self, name: &str) -> Option<&DialectSpec> {
        if let Known::Bundled(spec, _) = self.dialects.get(name)? { Some(spec) } else { None }
    }

    pub fn described(&self, op_name: &str) -> Option<&DescribedRule> {
        self.described.as_ref()?.of(op_name)
    }

    pub fn pinned_release(&self, dialect: &str) -> Option<u32> {
        self.pinned_releases.iter().find(|(name, _)| name == dialect).map(|(_, release)| *release)
    }

    pub fn dialect_names(&self) -> impl Iterator<Item = &str> {
        self.dialects.keys().map(SmolStr::as_str)
    }

    pub fn dialect(&self, name: &str) -> Option<&LoadedDialect> {
        let (spec, entry) = match self.dialects.get(name)? {
            Known::Bundled(spec, entry) => (spec, entry),
            Known::Own(entry) => return Some(entry),
        };
        Some(entry.get_or_init(|| LoadedDialect::bundled(spec)))
    }

    /// The dialect of an op's full name.
    pub fn dialect_of(&self, op_name: &str) -> Option<&LoadedDialect> {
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

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.dialect_names()).finish()
    }
}
