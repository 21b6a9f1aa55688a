//! What the records say of the C++ classes that predicates test for.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Dump;
use super::conditions::{normalise, pattern};
use super::records::Record;

#[derive(Clone, Copy)]
pub(super) enum Class<'a> {
    /// A type or an attribute with a mnemonic.
    Defined(Record<'a>),
    /// A type or an attribute with another base class, which may derive from the one in question.
    Perhaps(Record<'a>),
    /// An integer attribute with this predicate.
    Enum(Record<'a>),
    /// Written in C++, and declared to be of this dialect.
    OfDialect(&'a str),
    /// Anything may implement it.
    Interface,
}

/// A base class has an entry for each class that derives from it.
pub(super) fn classes(dumps: &[Dump]) -> FxHashMap<String, Vec<Class<'_>>> {
    let all = |class: &'static str| dumps.iter().flat_map(move |dump| dump.instances(class));
    let own = |record: Record<'_>, field| normalise(&format!("{}::{}", namespace(record), record.text(field)));
    let bases = all("AttrOrTypeDef").filter(|record| mnemonic(*record).is_some()).filter_map(|record| {
        let base = normalise(record.text("cppBaseClassName"));
        base.contains("::").then_some((base, Class::Defined(record)))
    });
    let bases = bases.collect_vec();
    // Only C++ knows whether one base class derives from another.
    let kin = |base: &String| {
        let is_kin = |other: &String| {
            other.rsplit_once("::").map(|(space, _)| space) == base.rsplit_once("::").map(|(space, _)| space)
        };
        let others = bases.iter().filter(|(other, _)| other != base && is_kin(other));
        others
            .filter_map(
                |(_, class)| if let Class::Defined(record) = class { Some(Class::Perhaps(*record)) } else { None },
            )
            .collect_vec()
    };
    let groups = bases.iter().cloned().into_group_map().into_iter();
    let mut classes: FxHashMap<_, _> = groups.map(|(base, own)| (base.clone(), [own, kin(&base)].concat())).collect();
    for record in all("AttrOrTypeDef").filter(|record| mnemonic(*record).is_none()) {
        let owner = record.record("dialect").map(|dialect| dialect.text("name")).filter(|name| *name != "builtin");
        let is_of_owner = |class: &Class<'_>| matches!(class, Class::Defined(own) if own.record("dialect").map(|dialect| dialect.text("name")) == owner);
        // A type without a mnemonic has any name that the dialect's parser gives it.
        for group in classes.values_mut().filter(|group| group.iter().any(is_of_owner)) {
            group.extend(owner.map(Class::OfDialect));
        }
    }
    let declared = all("DialectType").chain(all("DialectAttr")).filter_map(|record| {
        let code = normalise(record.record("predicate")?.text("predExpr"));
        let tested = pattern!(r"^\(*(?:isa<([\w:]+)>\(\$_self\)|\$_self\.isa<([\w:]+)>\(\))\)*$").captures(&code)?;
        let class = tested.get(1).or(tested.get(2))?.as_str().to_owned();
        let dialect = record.record("dialect")?;
        let is_own = class.starts_with(&normalise(dialect.text("cppNamespace"))) && dialect.text("name") != "builtin";
        is_own.then_some((class, Class::OfDialect(dialect.text("name"))))
    });
    let defined = all("AttrOrTypeDef").filter(|record| mnemonic(*record).is_some());
    let enums = all("EnumAttrInfo").filter_map(|record| {
        Some((
            own(record, "specializedAttrClassName"),
            Class::Enum(record.record("baseAttrClass")?.record("predicate")?),
        ))
    });
    let interfaces = all("Interface").map(|record| (own(record, "cppInterfaceName"), Class::Interface));
    // The later say more of a class.
    let single =
        declared.chain(enums).chain(defined.map(|record| (own(record, "cppClassName"), Class::Defined(record))));
    classes.extend(single.chain(interfaces).map(|(name, class)| (name, vec![class])));
    classes
}

fn namespace(record: Record<'_>) -> &str {
    let of_dialect = || record.record("dialect").map_or("", |dialect| dialect.text("cppNamespace"));
    Some(record.text("cppNamespace")).filter(|own| !own.is_empty()).unwrap_or_else(of_dialect)
}

/// `dialect.mnemonic` of a type or attribute definition.
pub(super) fn mnemonic(record: Record<'_>) -> Option<SmolStr> {
    let (dialect, mnemonic) = (record.record("dialect")?.text("name"), record.text("mnemonic"));
    (!mnemonic.is_empty() && dialect != "builtin").then(|| format!("{dialect}.{mnemonic}").into())
}
