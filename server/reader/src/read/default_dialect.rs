//! What the name of an op means where it leaves out its dialect.

use ods::Trait;
use rules::OpEntry;
use smol_str::format_smolstr;

use crate::Registry;

/// The dialect of the bare names right in a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultDialect<'a> {
    Named(&'a str),
    /// Only C++ knows which it is, and this is the usual choice.
    Likely(&'a str),
    /// Each op must name its dialect.
    None,
    Unknown,
}

impl<'a> DefaultDialect<'a> {
    pub const TOP_LEVEL: Self = DefaultDialect::Named("builtin");

    pub(super) fn entry(self, registry: &'a Registry, written: &str) -> Option<&'a OpEntry> {
        match self {
            _ if written.contains('.') => registry.op(written),
            DefaultDialect::Named(dialect) | DefaultDialect::Likely(dialect) => {
                registry.op(&format_smolstr!("{dialect}.{written}"))
            }
            DefaultDialect::None | DefaultDialect::Unknown => None,
        }
    }

    /// Whether a bare name that it has no op for is certainly a fault.
    pub(super) fn is_certain(self, registry: &Registry) -> bool {
        match self {
            DefaultDialect::Named(name) => {
                registry.dialect(name).is_some_and(|dialect| !dialect.is_extensible && dialect.known_release.is_none())
            }
            other => other == DefaultDialect::None,
        }
    }

    /// The one in the regions of an op that stands here with this name, which keeps its quotes.
    pub(super) fn inside(self, registry: &'a Registry, written: &str) -> Self {
        // The generic form runs no code of its op.
        if written.starts_with('"') {
            return self;
        }
        let Some(entry) = self.entry(registry, written) else { return DefaultDialect::Unknown };
        let (def, dialect) = (&entry.forms[0].def, registry.dialect_of(&entry.name));
        match (&def.default_dialect, dialect) {
            (Some(named), _) => DefaultDialect::Named(named),
            (None, Some(dialect)) if def.has(Trait::HasDefaultDialect) => DefaultDialect::Likely(&dialect.name),
            (None, _) if !def.regions.is_empty() => DefaultDialect::None,
            _ => DefaultDialect::Unknown,
        }
    }
}
