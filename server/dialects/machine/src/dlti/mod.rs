//! Data layouts and descriptions of targets. The dialect has attributes only, so TableGen gives it no table.

use ir::Attr;
use reader::{Behaviour, Fields, Read, Reader, Stop};
use smol_str::{SmolStr, ToSmolStr};

rules::constraints! {
    /// The key of an entry is a type or a string that is not empty, and no two entries have the same.
    KEYS = "dlti/keys", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.attribute_syntax(&["dl_entry"], entry);
    dialect.attribute_syntax(&["dl_spec", "map", "target_device_spec", "target_system_spec"], entries);
}

fn key(r: &mut Reader<'_>) -> Read<SmolStr> {
    let start = r.here();
    match r.string() {
        Some("") => Err(Stop::Fault(rules::Finding::new(KEYS, r.since(start), "a key cannot be empty").into())),
        Some(_) => Ok(r.text_since(start).into()),
        None if r.at_type() => Ok(r.plain_type()?.to_smolstr()),
        None => r.expected("a type or a string"),
    }
}

/// `<key, value>`
fn entry(r: &mut Reader<'_>) -> Read<Fields> {
    r.expect("<")?;
    let key = key(r)?;
    r.expect(",")?;
    let value = r.attr()?;
    r.expect(">").map(|()| [(key.as_str(), value)].into())
}

/// `<key = value, #dlti.dl_entry<key, value>, ...>`
fn entries(r: &mut Reader<'_>) -> Read<Fields> {
    let mut keys = std::collections::HashSet::new();
    let values = r.delimited("<", ">", |r| {
        let start = r.here();
        let (key, value) = if r.peek() == b'#' {
            let Attr::Dialect(entry) = r.attr()? else { return Err(Stop::Unknown) };
            entry.fields.first().filter(|_| entry.name == "dlti.dl_entry").cloned().ok_or(Stop::Unknown)?
        } else {
            let key = key(r)?;
            // LLVM 19 has a colon behind the name of a device.
            if !r.eat(":") {
                r.expect("=")?;
            }
            (key, r.attr()?)
        };
        if !keys.insert(key.clone()) && key != "_" {
            let span = r.since(start);
            r.complain(KEYS, span, format!("the key {key} is given twice"));
        }
        Ok((key, value))
    })?;
    Ok(Fields { values, ..Fields::default() })
}
