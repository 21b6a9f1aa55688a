//! MLIR's spelling of types and attributes.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::{
    AffineExpr, AffineMap, AffineOperator, Attr, Container, ElementsData, Scalar, Shaped, Signedness, Size, Type,
    TypeKind,
};

fn size(size: &Size) -> String {
    size.map_or("?".to_owned(), |size| size.to_string())
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Unknown => f.write_str("_"),
            TypeKind::Integer { width, signedness: Signedness::Signless } => write!(f, "i{width}"),
            TypeKind::Integer { width, signedness: Signedness::Signed } => write!(f, "si{width}"),
            TypeKind::Integer { width, signedness: Signedness::Unsigned } => write!(f, "ui{width}"),
            TypeKind::Index => f.write_str("index"),
            TypeKind::Float(kind) => f.write_str(kind.name),
            TypeKind::None => f.write_str("none"),
            TypeKind::Complex(part) => write!(f, "complex<{part}>"),
            TypeKind::Tuple(members) => write!(f, "tuple<{}>", members.iter().format(", ")),
            TypeKind::Function { inputs, results } => match results.as_slice() {
                [result] if result.signature().is_none() => write!(f, "({}) -> {result}", inputs.iter().format(", ")),
                _ => write!(f, "({}) -> ({})", inputs.iter().format(", "), results.iter().format(", ")),
            },
            TypeKind::Shaped(shaped) => shaped.fmt(f),
            TypeKind::Dialect { name, body: Some(body), .. } => write!(f, "!{name}<{body}>"),
            TypeKind::Dialect { name, body: None, .. } => write!(f, "!{name}"),
        }
    }
}

impl Display for Shaped {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self.container {
            Container::Tensor | Container::Dialect => "tensor<",
            Container::MemRef => "memref<",
            Container::Vector => "vector<",
        })?;
        if self.sizes.is_none() {
            f.write_str("*x")?;
        }
        for (axis, own) in self.sizes.iter().flatten().enumerate() {
            let is_scalable = axis < 64 && self.scalable >> axis & 1 == 1;
            if is_scalable { write!(f, "[{}]x", size(own))? } else { write!(f, "{}x", size(own))? }
        }
        self.element.fmt(f)?;
        for attr in self.encoding.iter().chain(&self.memory_space) {
            match attr {
                Attr::Int(value, ty) if ty.is_int(64) => write!(f, ", {value}")?,
                _ => write!(f, ", {attr}")?,
            }
        }
        f.write_str(">")
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Int(value) => value.fmt(f),
            Scalar::Float(value) => write!(f, "{value:?}"),
        }
    }
}

impl Display for Attr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Attr::Unit => f.write_str("unit"),
            Attr::Int(value, ty) if ty.is_int(1) => (*value != 0).fmt(f),
            Attr::Int(value, ty) => write!(f, "{value} : {ty}"),
            Attr::Float(value, ty) => write!(f, "{value} : {ty}"),
            Attr::String(text) => write!(f, "\"{text}\""),
            Attr::Keyword(word) => f.write_str(word),
            Attr::Type(ty) => ty.fmt(f),
            Attr::Array(members) => write!(f, "[{}]", members.iter().format(", ")),
            Attr::Dictionary(entries) => {
                write!(f, "{{{}}}", entries.iter().map(|(k, v)| format!("{k} = {v}")).format(", "))
            }
            Attr::DenseArray(ty, values) if values.is_empty() => write!(f, "array<{ty}>"),
            Attr::DenseArray(ty, values) => write!(f, "array<{ty}: {}>", values.iter().format(", ")),
            Attr::Elements(elements) => match &elements.data {
                ElementsData::Splat(value) => write!(f, "dense<{value}> : {}", elements.ty),
                ElementsData::List(values) => write!(f, "dense<[{}]> : {}", values.iter().format(", "), elements.ty),
                ElementsData::Resource(_) | ElementsData::NotRead => write!(f, "dense<...> : {}", elements.ty),
            },
            Attr::SymbolRef(path) => write!(f, "@{}", path.iter().format("::@")),
            Attr::AffineMap(map) => write!(f, "affine_map<{map}>"),
            Attr::IntegerSet(_) => f.write_str("affine_set<...>"),
            Attr::Strided { strides, offset: Some(0) } => {
                write!(f, "strided<[{}]>", strides.iter().map(size).format(", "))
            }
            Attr::Strided { strides, offset } => {
                write!(f, "strided<[{}], offset: {}>", strides.iter().map(size).format(", "), size(offset))
            }
            Attr::Dialect(attr) => match &attr.alias.0 {
                Some(alias) => f.write_str(alias),
                None if attr.body.is_empty() => write!(f, "#{}", attr.name),
                None => write!(f, "#{}<{}>", attr.name, attr.body),
            },
            Attr::Opaque => f.write_str("..."),
        }
    }
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tight = |side: &AffineExpr| match side {
            AffineExpr::Binary(..) => format!("({side})"),
            _ => side.to_string(),
        };
        match self {
            AffineExpr::Dim(index) => write!(f, "d{index}"),
            AffineExpr::Symbol(index) => write!(f, "s{index}"),
            AffineExpr::Constant(value) => value.fmt(f),
            AffineExpr::Binary(operator, left, right) => {
                let word = match operator {
                    AffineOperator::Add => return write!(f, "{left} + {right}"),
                    AffineOperator::Mul => "*",
                    AffineOperator::FloorDiv => "floordiv",
                    AffineOperator::CeilDiv => "ceildiv",
                    AffineOperator::Mod => "mod",
                };
                write!(f, "{} {word} {}", tight(left), tight(right))
            }
        }
    }
}

impl Display for AffineMap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({})", (0..self.dims).map(AffineExpr::Dim).format(", "))?;
        if self.symbols > 0 {
            write!(f, "[{}]", (0..self.symbols).map(AffineExpr::Symbol).format(", "))?;
        }
        write!(f, " -> ({})", self.results.iter().format(", "))
    }
}
