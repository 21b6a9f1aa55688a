//! Builtin and dialect types.

use std::cell::RefCell;

use ir::{Attr, Container, Shaped, Sizes, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::{Read, Reader, Written};
use rules::counted;

thread_local! {
    /// A model has few distinct types, so most are looked up by their text. They hold for one registry.
    static SEEN: RefCell<(u64, FxHashMap<Box<str>, Type>)> = RefCell::default();
}
const MOST_SEEN: usize = 4096;
const LONGEST_SEEN: usize = 128;

/// Whether the text is all of a type that is flat and names no alias.
fn is_self_contained(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'?' | b'*' | b'[' | b']' | b',' | b'>');
    match text.split_once('<') {
        Some((_, body)) => body.bytes().all(is_plain),
        None if text.contains('!') => text.contains('.'),
        None => !["", "tensor", "memref", "vector", "complex", "tuple"].contains(&text),
    }
}

impl<'a> Reader<'a> {
    pub fn at_type(&self) -> bool {
        // Of `token`, which LLVM 24 adds, nothing is known.
        let is_type = |word| {
            ["tensor", "memref", "vector", "complex", "tuple", "token"].contains(&word) || Type::named(word).is_some()
        };
        matches!(self.peek(), b'!' | b'(') || self.peek_word().is_some_and(is_type)
    }

    pub fn ty(&mut self) -> Read<Written> {
        let start = self.here();
        let ty = self.plain_type()?;
        let span = self.since(start);
        let replaced = self.context.overlay.and_then(|overlay| overlay.get(&span));
        Ok(Written { ty: replaced.cloned().unwrap_or(ty), span: Some(span) })
    }

    /// One or more types, separated by commas.
    pub fn types(&mut self) -> Read<Vec<Written>> {
        self.separated(Self::ty)
    }

    /// One type, or any number in parentheses.
    pub fn result_types(&mut self) -> Read<Vec<Written>> {
        if self.at("(") { self.delimited("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `(inputs) -> results`, or an alias for that.
    pub fn function_type(&mut self) -> Read<(Vec<Written>, Vec<Written>)> {
        if self.peek() == b'!' {
            let Written { ty, span } = self.ty()?;
            let implied = |types: &[Type]| types.iter().cloned().map(Written::from).collect();
            return match ty.signature() {
                Some((inputs, results)) => Ok((implied(inputs), implied(results))),
                None if ty.is_unknown() => Err(super::Stop::Unknown),
                None => self.fault(span.unwrap_or_default(), "expected a function type `(...) -> ...`"),
            };
        }
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// A type inside another, which no fix changes by itself.
    pub fn plain_type(&mut self) -> Read<Type> {
        let Some(text) = self.likely_type_text() else { return self.nested(Self::unseen_type) };
        let registry = self.context.registry.identity;
        if let Some(ty) = SEEN.with_borrow(|(own, seen)| seen.get(text).filter(|_| *own == registry).cloned()) {
            self.advance(text.len());
            return Ok(ty);
        }
        if !is_self_contained(text) {
            return self.nested(Self::unseen_type);
        }
        // Not counted as a level, so that the limit does not depend on what has been seen.
        let (start, levels, faults) =
            (self.here(), (std::mem::take(&mut self.depth), self.height), self.op.faults.len());
        let ty = self.unseen_type();
        (self.depth, self.height) = levels;
        let ty = ty?;
        if self.text_since(start) == text && self.op.faults.len() == faults {
            SEEN.with_borrow_mut(|(own, seen)| {
                if std::mem::replace(own, registry) != registry || seen.len() == MOST_SEEN {
                    seen.clear();
                }
                seen.insert(text.into(), ty.clone());
            });
        }
        Ok(ty)
    }

    /// The word ahead, and its body up to the first `>`.
    fn likely_type_text(&self) -> Option<&'a str> {
        let rest = self.rest();
        let word = rest.bytes().position(|byte| !syntax::is_word_byte(byte) && byte != b'!').unwrap_or(rest.len());
        match rest.as_bytes().get(word) {
            Some(b'<') => {
                let ahead = &rest.as_bytes()[..rest.len().min(LONGEST_SEEN)];
                memchr::memchr(b'>', ahead).map(|end| &rest[..=end])
            }
            Some(b'-') => None,
            _ => Some(&rest[..word]),
        }
    }

    fn unseen_type(&mut self) -> Read<Type> {
        let start = self.here();
        match self.peek() {
            b'!' => return self.dialect_type(),
            b'(' => {
                let (inputs, results) = self.function_type()?;
                let spans = |types: &[Written]| types.iter().filter_map(|written| written.span).collect();
                self.last_signature = Some((self.since(start), spans(&inputs), spans(&results)));
                let types = |types: Vec<Written>| types.into_iter().map(|written| written.ty).collect();
                return Ok(Type::function(types(inputs), types(results)));
            }
            _ => {}
        }
        let Some(word) = self.peek_word().filter(|_| self.at_type()) else { return self.expected("a type") };
        self.word();
        match word {
            "tensor" => self.shaped(Container::Tensor).inspect(|ty| {
                if let Some(Attr::Dialect(encoding)) = ty.shaped().and_then(|shaped| shaped.encoding.as_ref()) {
                    self.have_checked(&encoding.name, ty, start);
                }
            }),
            "memref" => self.shaped(Container::MemRef),
            "vector" => self.shaped(Container::Vector),
            "tuple" => Ok(TypeKind::Tuple(self.delimited("<", ">", Self::plain_type)?).into()),
            "complex" => {
                self.expect("<")?;
                let (start, part) = (self.here(), self.plain_type()?);
                if part.is_index() || part.shaped().is_some() || part.complex_part().is_some() {
                    return self
                        .fault(self.since(start), format!("a complex number has integers or floats, not {part}"));
                }
                self.expect(">").map(|()| TypeKind::Complex(part).into())
            }
            _ => Ok(Type::named(word).unwrap_or_default()),
        }
    }

    fn size_separator(&mut self) -> Read<()> {
        if self.peek() != b'x' {
            return self.expected("`x`");
        }
        self.advance(1);
        Ok(())
    }

    /// `2x?x`, or `*x` for no rank.
    pub fn tensor_sizes(&mut self) -> Read<Option<Sizes>> {
        Ok(self.sizes(Container::Tensor)?.0)
    }

    fn sizes(&mut self, container: Container) -> Read<(Option<Sizes>, u64)> {
        let is_vector = container == Container::Vector;
        if !is_vector && self.eat("*") {
            return self.size_separator().map(|()| (None, 0));
        }
        let (mut sizes, mut scalable) = (Sizes::new(), 0);
        loop {
            let is_scalable = is_vector && self.eat("[");
            let start = self.here();
            if let Some(digits) = self.digits() {
                let Ok(size) = digits.parse() else {
                    return self.fault(self.since(start), "this size does not fit in 64 bits");
                };
                if is_vector && size == 0 {
                    return self.fault(self.since(start), "the sizes of a vector are positive");
                }
                sizes.push(Some(size));
            } else if !is_vector && self.eat("?") {
                sizes.push(None);
            } else {
                return Ok((Some(sizes), scalable));
            }
            if is_scalable {
                self.expect("]")?;
                scalable |= 1u64.checked_shl(sizes.len() as u32 - 1).unwrap_or(0);
            }
            self.size_separator()?;
        }
    }

    fn shaped(&mut self, container: Container) -> Read<Type> {
        self.expect("<")?;
        let (sizes, scalable) = self.sizes(container)?;
        let start = self.here();
        let element = self.plain_type()?;
        let is_compound = matches!(element.kind(), TypeKind::Shaped(_)) || element.complex_part().is_some();
        if is_compound && container == Container::Vector {
            return self.fault(self.since(start), format!("a vector cannot hold {element}"));
        }
        let is_buffer_in_tensor = container == Container::Tensor && element.container() == Some(Container::MemRef);
        if is_buffer_in_tensor
            || element.is_tensor()
            || element.is_none()
            || element.tuple().is_some()
            || element.signature().is_some()
        {
            return self.fault(self.since(start), format!("{element} cannot be an element type"));
        }
        let mut shaped = Shaped { container, sizes, element, scalable, encoding: None, memory_space: None };
        // A tensor has an encoding at most, and a vector nothing.
        let takes_more = |shaped: &Shaped| {
            container == Container::MemRef || container == Container::Tensor && shaped.encoding.is_none()
        };
        while takes_more(&shaped) && self.eat(",") {
            let (start, attr) = (self.here(), self.attr()?);
            let axes = match &attr {
                _ if container != Container::MemRef => None,
                Attr::AffineMap(map) => Some(map.dims),
                Attr::Strided { strides, .. } => Some(strides.len()),
                _ => None,
            };
            let rank = shaped.sizes.as_ref().map(Sizes::len);
            if let Some(axes) = axes.filter(|axes| Some(*axes) != rank) {
                let rank = rank.map_or("no rank".to_owned(), |rank| format!("rank {rank}"));
                let message = format!("the layout is for {}, but the memref has {rank}", counted(axes, "axis"));
                return self.fault(self.since(start), message);
            }
            // A dialect's attribute may be a layout.
            if shaped.memory_space.as_ref().is_some_and(|space| !matches!(space, Attr::Dialect(_) | Attr::Opaque)) {
                return self.fault(self.since(start), "a memref has one memory space, which comes last");
            }
            match attr {
                attr if container == Container::Tensor => shaped.encoding = Some(attr),
                Attr::AffineMap(map) if map.is_identity() => {}
                Attr::Int(0, _) => {}
                layout @ (Attr::AffineMap(_) | Attr::Strided { .. }) => shaped.encoding = Some(layout),
                attr => shaped.encoding = shaped.memory_space.replace(attr).or(shaped.encoding.take()),
            }
        }
        self.expect(">").map(|()| shaped.into())
    }
}
