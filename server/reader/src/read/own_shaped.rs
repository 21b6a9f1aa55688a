//! The types that a project declares to be shaped: `<4x?xf32, ...>` and `<[4, ?], f32, ...>`.

use ir::{Attr, Size, Sizes, Structure, Type};
use itertools::Itertools;
use smol_str::SmolStr;

use super::{Read, Reader, Stop};

#[derive(Clone)]
struct Spelling {
    name: SmolStr,
    is_listed: bool,
    /// All behind the element type.
    rest: SmolStr,
}

impl Spelling {
    fn structure(self, sizes: Option<Sizes>, element: Type) -> Structure {
        // Only the dialect knows whether two spellings of the rest mean the same.
        let parameters = Vec::from_iter((!self.rest.is_empty()).then(|| ("rest".into(), Attr::Opaque)));
        let respell = move |_: &Type, sizes: Option<Sizes>, element: Type| {
            let body = self.body(sizes.as_deref(), &element);
            self.clone().structure(sizes, element).spelt(&self.name, Some(&body))
        };
        Structure { parameters, ..Structure::default() }.shaped(sizes, element, respell)
    }

    fn body(&self, sizes: Option<&[Size]>, element: &Type) -> String {
        let each = sizes.into_iter().flatten().map(|size| size.map_or_else(|| "?".to_owned(), |size| size.to_string()));
        let sizes = match (sizes, self.is_listed) {
            (None, true) => "*, ".to_owned(),
            (None, false) => "*x".to_owned(),
            (Some(_), true) => format!("[{}], ", each.format(", ")),
            (Some(_), false) => each.map(|size| size + "x").collect(),
        };
        format!("{sizes}{element}{}", self.rest)
    }
}

impl Reader<'_> {
    /// A body that is spelt otherwise stays opaque.
    pub(super) fn own_shaped_type(&mut self, name: &str) -> Read<Structure> {
        self.expect("<").and_then(|()| self.shaped_body(name)).map_err(|_| Stop::Unknown)
    }

    fn shaped_body(&mut self, name: &str) -> Read<Structure> {
        let is_listed = self.at("[");
        let sizes = if is_listed { Some(self.listed_sizes()?) } else { self.tensor_sizes()? };
        let element = self.plain_type()?;
        let rest = self.rest().trim_end().strip_suffix('>').ok_or(Stop::Unknown)?.into();
        self.cursor.skip_rest();
        Ok(Spelling { name: name.into(), is_listed, rest }.structure(sizes, element))
    }

    fn listed_sizes(&mut self) -> Read<Sizes> {
        let sizes = self.delimited("[", "]", |reader| {
            if reader.eat("?") {
                return Ok(None);
            }
            reader.digits().and_then(|digits| digits.parse().ok()).map(Some).ok_or(Stop::Unknown)
        })?;
        self.expect(",").map(|()| sizes.into_iter().collect())
    }
}
