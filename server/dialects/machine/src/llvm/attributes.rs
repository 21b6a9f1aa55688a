//! What LLVM's attributes must hold.

use ir::{Attr, DialectAttr};
use reader::{Behaviour, Fields, Read, Reader};
use rules::Constraint;

rules::constraints! {
    /// An attribute has the keys that it needs, with values that fit them.
    FIELDS = "llvm/attribute-fields", Error;
}

/// The keys that every release demands.
const REQUIRED: &[(&str, &[&str])] = &[
    ("alias_scope", &["id", "domain"]),
    ("blockaddress", &["function", "tag"]),
    ("blocktag", &["id"]),
    ("cgprofile_entry", &["count"]),
    ("dereferenceable", &["bytes"]),
    ("di_global_variable_expression", &["var"]),
    ("di_label", &["scope"]),
    ("di_lexical_block", &["scope"]),
    ("di_lexical_block_file", &["scope", "discriminator"]),
    ("di_local_variable", &["scope"]),
    (
        "profile_summary",
        &[
            "format",
            "total_count",
            "max_count",
            "max_internal_count",
            "max_function_count",
            "num_counts",
            "num_functions",
            "detailed_summary",
        ],
    ),
    ("profile_summary_detailed", &["cut_off", "min_count", "num_counts"]),
    ("tbaa_tag", &["base_type", "access_type", "offset"]),
    ("vscale_range", &["minRange", "maxRange"]),
];

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.attribute_fault(fault);
    dialect.attribute_syntax(&["constant_range"], range);
    dialect.attribute_syntax(&["mlir.module_flag"], module_flag);
}

/// `<i32, 0, 64>`
fn range(r: &mut Reader<'_>) -> Read<Fields> {
    r.expect("<")?;
    let (start, ty) = (r.here(), r.plain_type()?);
    if ty.int_width().is_none() && !ty.is_unknown() {
        return r.fault(r.since(start), format!("a range is of integers, not of {ty}"));
    }
    let mut bound = || {
        r.expect(",")?;
        let start = r.here();
        // It may be wider than 64 bits.
        r.eat("-");
        if r.number().is_some() { Ok(Attr::Keyword(r.text_since(start).into())) } else { r.expected("an integer") }
    };
    let (lower, upper) = (bound()?, bound()?);
    r.expect(">").map(|()| [("type", Attr::Type(ty)), ("lower", lower), ("upper", upper)].into())
}

/// `<behavior, "key", value>`
fn module_flag(r: &mut Reader<'_>) -> Read<Fields> {
    const BEHAVIORS: [&str; 8] = ["error", "warning", "require", "override", "append", "append_unique", "max", "min"];
    r.expect("<")?;
    let Some(behavior) = BEHAVIORS.into_iter().find(|word| r.eat(word)) else {
        return r.expected(&crate::shared::choices::either(&BEHAVIORS));
    };
    r.expect(",")?;
    let key = r.attr()?;
    r.expect(",")?;
    let value = r.attr()?;
    r.expect(">").map(|()| [("behavior", Attr::Keyword(behavior.into())), ("key", key), ("value", value)].into())
}

fn fault(attr: &Attr) -> Option<(Constraint, String)> {
    let Attr::Dialect(own) = attr else { return None };
    let message = match own.name.strip_prefix("llvm.")? {
        "target_features" => feature_fault(own),
        mnemonic => {
            let (_, keys) = REQUIRED.iter().find(|(name, _)| *name == mnemonic)?;
            let missing = keys.iter().find(|key| !own.body.contains(**key))?;
            Some(format!("#{} needs `{missing}`", own.name))
        }
    };
    message.map(|message| (FIELDS, message))
}

fn feature_fault(attr: &DialectAttr) -> Option<String> {
    let mut features = attr.fields.first()?.1.as_array()?.iter().filter_map(Attr::as_str);
    let wrong = features.find(|feature| !feature.starts_with(['+', '-']) || feature.contains(','))?;
    Some(format!("a feature starts with `+` or `-` and has no comma, unlike \"{wrong}\""))
}
