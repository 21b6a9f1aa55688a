//! Reads meshes, shardings and lists of axes, and the regions that name their arguments.

use ir::{Attr, DialectAttr};
use ods::{Aspect, Element, Relation};
use reader::{Behaviour, Fields, Read, Reader, Stop};
use rules::Severity;

pub const RELEASE: &str = "the Shardy of JAX 0.10";

type List = fn(&mut Reader<'_>) -> Read<Attr>;

/// The attributes that are a list in brackets of their own, and no `<...>`.
const LISTS: [(&str, List); 5] = [
    ("manual_axes", axes),
    ("axis_ref_list", axes),
    ("list_of_axis_ref_lists", |r| bracketed(r, axes)),
    ("all_to_all_param_list", |r| bracketed(r, exchange)),
    ("sharding_per_value", |r| bracketed(r, member_sharding)),
];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.attribute_syntax(&["mesh"], |r| of_our_release(mesh(r)));
    dialect.attribute_syntax(&["sharding"], |r| of_our_release(sharding(r)));
    dialect
        .attribute_syntax(&["sharding_per_value"], |r| of_our_release(wrapped(r, |r| bracketed(r, member_sharding))));
    dialect.attribute_syntax(&["op_sharding_rule"], |r| super::factors::read(r).map_err(|_| Stop::Unknown));
    dialect.unnamed_attribute_syntax(|r| of_our_release(wrapped(r, named_list)));
    dialect.directive("List", list);
    dialect.directive("StrippedTensorShardingPerValueAttr", list);
    dialect.directive("SingleBlockRegionNoBlockId", |r, _| {
        let arguments = r.delimited("(", ")", |r| Ok(r.argument()?.0))?;
        r.region(arguments)
    });
    for name in dialect.ops_where(|def| def.format.is_some()) {
        dialect.amend(&[&name], read_lists);
    }
    dialect.amend(&["constant"], |def| {
        def.relations.push(Relation::Match(Aspect::Type, vec!["value".into(), "output".into()]));
        def.adopt_format("attr-dict $value");
    });
}

fn list_of(attribute: &ods::AttrDef) -> Option<(&'static str, List)> {
    LISTS.into_iter().find(|(name, _)| attribute.constraint.strip_prefix("sdy.") == Some(name))
}

fn read_lists(def: &mut ods::OpDef) {
    let mut format = def.format.clone().unwrap_or_default();
    let is_bare = |own: &&ods::AttrDef| list_of(own).is_some_and(|(name, _)| name != "sharding_per_value");
    for attribute in def.attributes.iter().filter(is_bare) {
        format = format.replace(&format!("${}", attribute.name), &format!("custom<List>(${})", attribute.name));
    }
    def.adopt_format(&format);
}

/// Another release may read more.
fn of_our_release(read: Read<Fields>) -> Read<Fields> {
    read.map_err(|mut stop| {
        if let Stop::Fault(fault) = &mut stop {
            fault.severity = Severity::Warning;
            fault.message += &format!(" (in {RELEASE})");
        }
        stop
    })
}

fn list(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (start, attribute) = (r.here(), r.target_attr(arguments, 0)?);
    let (name, read) = r.def()?.attribute(attribute).and_then(list_of).ok_or(Stop::Unknown)?;
    let fields = vec![("members".into(), read(r)?)];
    let (name, body) = (format!("sdy.{name}").into(), r.text_since(start).into());
    let attr = DialectAttr { name, body, fields, is_read: true, ..DialectAttr::default() };
    r.set_attr(attribute, Attr::Dialect(attr.into()), start);
    Ok(())
}

fn wrapped(r: &mut Reader<'_>, read: List) -> Read<Fields> {
    r.expect("<")?;
    let members = read(r)?;
    r.expect(">").map(|()| [("members", members)].into())
}

/// `manual_axes{"x"}`, as the generic form writes it.
fn named_list(r: &mut Reader<'_>) -> Read<Attr> {
    LISTS.into_iter().find(|(name, _)| r.eat(name)).ok_or(Stop::Unknown)?.1(r)
}

fn bracketed(r: &mut Reader<'_>, member: List) -> Read<Attr> {
    Ok(Attr::Array(r.delimited("[", "]", member)?.into()))
}

fn member_sharding(r: &mut Reader<'_>) -> Read<Attr> {
    if r.peek() == b'#' { r.attr() } else { r.dialect_attr_body("sdy.sharding") }
}

fn axis_name(r: &mut Reader<'_>) -> Read<Attr> {
    r.string().map_or_else(|| r.expected("the name of an axis, in quotes"), |name| Ok(Attr::String(name.into())))
}

/// `"x"` or `"x":(2)4`
fn axis(r: &mut Reader<'_>) -> Read<Attr> {
    let mut parts = vec![axis_name(r)?];
    if r.eat(":") {
        r.expect("(")?;
        parts.push(Attr::i64(r.int()?));
        r.expect(")")?;
        parts.push(Attr::i64(r.int()?));
    }
    Ok(Attr::Array(parts.into()))
}

fn axes(r: &mut Reader<'_>) -> Read<Attr> {
    Ok(Attr::Array(r.delimited("{", "}", axis)?.into()))
}

/// `{"x"}: 0->1`
fn exchange(r: &mut Reader<'_>) -> Read<Attr> {
    let moved = axes(r)?;
    r.expect(":")?;
    let source = r.int()?;
    r.expect("->")?;
    Ok(Attr::Array([moved, Attr::i64(source), Attr::i64(r.int()?)].into()))
}

/// `<["x"=2, "y"=4], device_ids=[...]>`
fn mesh(r: &mut Reader<'_>) -> Read<Fields> {
    r.expect("<")?;
    let axes = bracketed(r, |r| {
        let name = axis_name(r)?;
        r.expect("=")?;
        Ok(Attr::Array([name, Attr::i64(r.int()?)].into()))
    })?;
    let mut device_ids = Vec::new();
    if r.eat(",") {
        r.expect("device_ids")?;
        r.expect("=")?;
        device_ids = r.int_list()?;
    }
    r.expect(">").map(|()| [("axes", axes), ("device_ids", Attr::i64_array(device_ids))].into())
}

/// `{"x", ?}p1`
fn dimension(r: &mut Reader<'_>) -> Read<Attr> {
    let entries = r.delimited("{", "}", |r| if r.eat("?") { Ok(None) } else { axis(r).map(Some) })?;
    let is_open = Attr::bool(entries.iter().any(Option::is_none));
    let priority = r.peek_word().and_then(|word| word.strip_prefix('p')?.parse().ok());
    if priority.is_some() {
        r.word();
    }
    let axes = Attr::Array(entries.into_iter().flatten().collect());
    Ok(Attr::Array([axes, is_open, priority.map_or(Attr::Unit, Attr::i64)].into()))
}

/// `<@mesh, [{"x"}, {}], replicated={"y"}, unreduced={"z"}>`
fn sharding(r: &mut Reader<'_>) -> Read<Fields> {
    r.expect("<")?;
    let mesh = match r.peek() {
        b'@' | b'#' => r.attr()?,
        _ if r.eat("mesh") => r.dialect_attr_body("sdy.mesh")?,
        _ => return r.expected("a mesh, such as `@mesh`"),
    };
    r.expect(",")?;
    let dimensions = bracketed(r, dimension)?;
    let (mut replicated, mut unreduced) = (Attr::Array([].into()), Attr::Array([].into()));
    while r.eat(",") {
        let list = match r.word() {
            Some("replicated") => &mut replicated,
            Some("unreduced") => &mut unreduced,
            _ => return Err(Stop::Unknown),
        };
        r.expect("=")?;
        // Newer releases may say how the parts are to be reduced.
        r.word();
        *list = axes(r)?;
    }
    let fields = [("mesh", mesh), ("dimensions", dimensions), ("replicated", replicated), ("unreduced", unreduced)];
    r.expect(">").map(|()| fields.into())
}
